#include "connectors/live/journal.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <utility>

#include "connectors/live/journal_store.h"
#include "connectors/wall_clock.h"
#include "model/diagnostic.h"
#include "model/lexical.h"

namespace semcep::connectors {
namespace {

constexpr std::uint64_t kTooLong = 1;

class JournalMemory final : public JournalStore {
 public:
  void append(const RecordHead& head, std::string body) override {
    const std::lock_guard lock(mutex_);
    records_.push_back({head.end(), std::make_shared<const std::string>(std::move(body))});
    bytes_ += cost(records_.back());
  }

  [[nodiscard]] std::uint64_t oldest() const override {
    const std::lock_guard lock(mutex_);
    return oldest_;
  }

  Body fetch(std::uint64_t number) override {
    const std::lock_guard lock(mutex_);
    return std::ranges::upper_bound(records_, number, {}, &Record::end)->body;
  }

  [[nodiscard]] std::size_t backlog() const override {
    const std::lock_guard lock(mutex_);
    return bytes_;
  }

  void taken(std::uint64_t number) override {
    const std::lock_guard lock(mutex_);
    oldest_ = std::max(oldest_, number);
    for (; !records_.empty() && records_.front().end <= number; records_.pop_front())
      bytes_ -= cost(records_.front());
  }

 private:
  struct Record {
    std::uint64_t end;
    Body body;
  };

  static std::size_t cost(const Record& record) {
    constexpr std::size_t kBookkeeping = 100;
    return record.body->capacity() + kBookkeeping;
  }

  mutable std::mutex mutex_;
  std::deque<Record> records_;
  std::uint64_t oldest_ = 1;
  std::size_t bytes_ = 0;
};

}  // namespace

struct Journal::Shared {
  explicit Shared(JournalOptions given)
      : options(std::move(given)),
        store(options.folder.empty() ? std::make_unique<JournalMemory>() : open_journal_files(options)),
        last(store->recovered()),
        end(last.end()) {}

  [[nodiscard]] bool has_room() const { return store->backlog() < options.capacity; }

  void append(std::span<const Message> messages, std::string_view mark) {
    if (messages.empty()) return;
    {
      const std::lock_guard lock(appending);
      RecordHead head{last.end(), messages.size(), std::max(last.arrival, wall_clock()), std::string(mark)};
      model::StateWriter body;
      head.write(body);
      for (const Message& message : messages) {
        body.number(message.is_too_long ? kTooLong : 0);
        for (const std::string_view text : {message.topic, message.key, message.payload}) body.text(text);
      }
      store->append(head, body.take());
      last = std::move(head);
      end = last.end();
    }
    wake_readers();
  }

  void wake_readers() {
    const std::lock_guard lock(waking);
    for (const auto& wake : wakes) {
      if (wake) wake();
    }
  }

  const JournalOptions options;
  const std::unique_ptr<JournalStore> store;

  std::mutex appending;
  RecordHead last;
  std::atomic<std::uint64_t> end;
  std::atomic<bool> is_ended = false;
  std::atomic<std::uint64_t> committed = 0;

  std::mutex waiting;
  std::condition_variable_any room;

  std::mutex waking;
  std::list<std::function<void()>> wakes;
};

class Journal::Reader final : public Transport {
 public:
  Reader(std::shared_ptr<Shared> shared, std::uint64_t next, const std::function<void()>& wake)
      : shared_(std::move(shared)), next_(next) {
    const std::lock_guard lock(shared_->waking);
    wake_ = shared_->wakes.insert(shared_->wakes.end(), wake);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() override {
    const std::lock_guard lock(shared_->waking);
    shared_->wakes.erase(wake_);
  }

  void take(std::size_t /*partition*/, std::size_t most, std::vector<Message>& messages) override {
    messages.clear();
    if (lent_.size() > 1) lent_.erase(lent_.begin(), lent_.end() - 1);
    if (is_in_memory()) next_ = std::max(next_, shared_->store->oldest());
    std::size_t fetched = 0;
    while (messages.size() < most && next_ < shared_->end) {
      if (next_ >= record_end_) {
        if (fetched >= shared_->options.capacity) break;
        fetched += fetch();
      }
      const Message message = next_in_record();
      if (message.number < next_) continue;
      messages.push_back(message);
      ++next_;
    }
    if (messages.empty()) return;
    shared_->store->taken(next_);
    const std::lock_guard lock(shared_->waiting);
    shared_->room.notify_all();
  }

  [[nodiscard]] bool is_caught_up(std::size_t /*partition*/) override { return next_ >= shared_->end; }
  [[nodiscard]] bool has_ended() override { return shared_->is_ended && is_caught_up(0); }

  [[nodiscard]] std::string position() override {
    shared_->store->sync();
    given_ = next_;
    return std::to_string(next_);
  }

  void commit() override {
    if (given_ != 0) shared_->store->forget(shared_->committed.exchange(std::exchange(given_, 0)));
  }

 private:
  [[nodiscard]] bool is_in_memory() const { return shared_->options.folder.empty(); }

  std::size_t fetch() {
    const std::string& body = *lent_.emplace_back(shared_->store->fetch(next_));
    rest_ = model::StateReader(body);
    const RecordHead head = RecordHead::read(rest_);
    in_record_ = head.first;
    record_end_ = head.end();
    arrival_ = head.arrival;
    return body.size();
  }

  Message next_in_record() {
    const bool is_too_long = (rest_.number() & kTooLong) != 0;
    const std::string_view topic = rest_.text();
    const std::string_view key = rest_.text();
    return {rest_.text(), topic, key, in_record_++, arrival_, is_too_long};
  }

  std::shared_ptr<Shared> shared_;
  std::list<std::function<void()>>::iterator wake_;
  std::uint64_t next_;
  std::uint64_t given_ = 0;  // as a position, and not yet committed

  std::vector<JournalStore::Body> lent_;  // the last is the record that is being read
  model::StateReader rest_{{}};
  std::uint64_t in_record_ = 0;
  std::uint64_t record_end_ = 0;
  model::Time arrival_ = 0;
};

Journal::Journal(JournalOptions options) : shared_(std::make_shared<Shared>(std::move(options))) {}

void Journal::append(std::span<const Message> messages, std::string_view mark) {
  shared_->append(messages, mark);
}

bool Journal::wait_for_room(std::chrono::milliseconds longest, const std::stop_token& stop) {
  if (shared_->has_room()) return true;
  std::unique_lock lock(shared_->waiting);
  return shared_->room.wait_for(lock, stop, longest, [this] { return shared_->has_room(); });
}

void Journal::sync() { shared_->store->sync(); }

void Journal::end() {
  shared_->is_ended = true;
  shared_->wake_readers();
}

std::string Journal::mark() const {
  const std::lock_guard lock(shared_->appending);
  return shared_->last.mark;
}

std::unique_ptr<Transport> Journal::read(const TransportOptions& options) {
  std::uint64_t next = shared_->store->oldest();
  if (const std::string& folder = shared_->options.folder; !folder.empty() && !options.position.empty()) {
    const auto position = model::parse_integer(options.position);
    if (!position || std::cmp_less(*position, next) || std::cmp_greater(*position, shared_->end.load())) {
      throw model::DataError("the journal in " + folder + " lacks the messages that follow the checkpoint",
                             "remove the folder of checkpoints to start afresh");
    }
    next = *position;
  }
  return std::make_unique<Reader>(shared_, next, options.wake);
}

}  // namespace semcep::connectors
