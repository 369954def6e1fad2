#include "connectors/transports/inbox.h"

#include "connectors/limits.h"
#include "model/text.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

// An empty journal shows silence only while the socket is being watched: not just after a connection, a full
// journal or a pause of the process, when a backlog may be on its way.
constexpr auto kSettling = 250ms;
constexpr auto kLongestGap = 500ms;

}  // namespace

Inbox::Inbox(const Url& url, const TransportOptions& options, std::function<void(Inbox&)> attempt)
    : attempt_(std::move(attempt)),
      journal_({.folder = options.folder, .notify = options.notify}),
      reader_(journal_.read(options)),
      mark_(journal_.mark()),
      connection_({url.shown, options.notify, [this] { this->attempt(); }, options.wake}) {
  connection_.start();
}

void Inbox::take(std::size_t partition, std::size_t most, std::vector<Message>& messages) {
  reader_->take(partition, most, messages);
  if (messages.empty()) connection_.check();
}

bool Inbox::is_caught_up(std::size_t partition) {
  return Clock::now() < trusted_until_.load() && reader_->is_caught_up(partition);
}

void Inbox::attempt() {
  try {
    attempt_(*this);
  } catch (const Broken&) {
    is_established_ = false;
    trusted_until_ = Clock::time_point();
    store();
    throw;
  }
  store();
  journal_.end();
}

void Inbox::established() {
  if (std::exchange(is_established_, true)) return;
  looked_at_ = {};
  connection_.established();
}

bool Inbox::may_read() {
  store();
  if (!journal_.wait_for_room(0ms)) {
    looked_at_ = {};
    trusted_until_ = Clock::time_point();
    connection_.woke();
    return journal_.wait_for_room(Connection::kTick, connection_.stop());
  }
  const auto now = Clock::now();
  if (now - std::exchange(looked_at_, now) > kLongestGap) steady_since_ = now;
  if (is_established_ && now - steady_since_ >= kSettling) trusted_until_ = now + kLongestGap;
  return true;
}

void Inbox::add(std::string_view payload, std::string_view topic, std::string_view key) {
  if (payload.empty()) return;
  if (payload.size() > kLongestRecord) return add_too_long(topic);
  for (const std::string_view text : {payload, topic, key}) {
    added_ += text;
    sizes_.push_back(text.size());
  }
}

void Inbox::add_too_long(std::string_view topic) {
  connection_.note("dropped a message of over 16 MiB" +
                   (topic.empty() ? "" : " in '" + model::printable(topic) + "'"));
}

bool Inbox::store() {
  if (sizes_.empty()) return false;
  std::vector<Message> messages(sizes_.size() / 3);
  const char* next = added_.data();
  auto size = sizes_.begin();
  for (Message& message : messages) {
    for (std::string_view* text : {&message.payload, &message.topic, &message.key}) {
      *text = {next, *size};
      next += *size++;
    }
  }
  journal_.append(messages, mark_);
  added_.clear();
  sizes_.clear();
  connection_.progressed();
  return true;
}

}  // namespace semcep::connectors
