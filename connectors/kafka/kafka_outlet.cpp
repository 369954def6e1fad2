// With an identity, all that is sent between two commits is one transaction, which also stores the total as
// the offset of a group. There is one way out of every failure: a new producer, whose start makes the brokers
// settle the old one's transaction. The stored total then tells whether that was committed, or must be sent
// again.
#include <algorithm>
#include <array>
#include <chrono>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "connectors/kafka/client.h"
#include "connectors/kafka/kafka.h"
#include "connectors/network/backoff.h"
#include "model/byte_reader.h"
#include "model/diagnostic.h"

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int kRequestMs = 2000;
constexpr int kPollMs = 50;
constexpr auto kLastWait = 5s;
// Brokers forget a group's offsets after some days.
constexpr auto kRenewal = 1h;

// The producer must be replaced.
struct Broken {
  std::string cause;
};

class KafkaOutlet final : public Outlet {
 public:
  KafkaOutlet(const Url& url, OutletOptions options)
      : settings_(url, {"key"}),
        key_(settings_.option("key", {"event", "id", "none"})),
        name_(options.identity.empty() ? "" : "semcep-" + options.identity),
        stop_(options.stop),
        health_(settings_, std::move(options.notify)) {
    if (settings_.topics.size() != 1) throw model::UsageError(settings_.shown + ": matches go to one topic");
    make_producer();
  }

  ~KafkaOutlet() override {
    // Else readers of the topic would wait until the transaction times out.
    if (is_open_) Owned<rd_kafka_error_t>(rd_kafka_abort_transaction(producer_.get(), kRequestMs)).reset();
    drop_producer();
  }

  void send(const Delivery& delivery) override {
    const std::string_view key = key_ == "none" ? "" : key_ == "id" ? delivery.id : delivery.event;
    if (!is_transactional()) return persist([&] { produce(delivery.json, delivery.id, key); });
    uncommitted_.push_back({std::string(delivery.json), std::string(delivery.id), std::string(key)});
    persist([this] { produce_uncommitted(); });
  }

  void flush() override {
    if (producer_) rd_kafka_poll(producer_.get(), 0);
    health_.check();
  }

  void confirm() override {
    persist([this] {
      if (is_transactional()) produce_uncommitted();
      await_deliveries();
    });
  }

  void commit(std::uint64_t total) override {
    if (!is_transactional()) return;
    // A run that was resumed from an older checkpoint passes totals that are committed already.
    if (uncommitted_.empty() && total_ && total <= *total_) {
      if (Clock::now() < renew_at_) return;
      total = *total_;
    }
    persist([&] {
      if (attempted_ && total_ == attempted_ && !uncommitted_.empty()) return;
      produce_uncommitted();
      await_deliveries();
      begin();
      store_total(total);
      attempted_ = total;
      retry([this] { return rd_kafka_commit_transaction(producer_.get(), kRequestMs); });
      is_open_ = false;
    });
    health_.regain();
    total_ = total;
    attempted_.reset();
    uncommitted_.clear();
    produced_ = 0;
    renew_at_ = Clock::now() + kRenewal;
  }

  std::optional<std::uint64_t> committed() override {
    if (is_transactional()) persist([] {});
    return total_;
  }

 private:
  struct Match {
    std::string json;
    std::string id;
    std::string key;
  };

  [[nodiscard]] bool is_transactional() const { return !name_.empty(); }
  [[nodiscard]] const std::string& topic() const { return settings_.topics.front(); }

  void make_producer() {
    KafkaProperties fixed{{"enable.idempotence", "true"}};
    if (is_transactional()) {
      fixed["transactional.id"] = name_;
    } else {
      fixed["message.timeout.ms"] = "0";
    }
    producer_ = health_.make_client(
        RD_KAFKA_PRODUCER,
        {{"linger.ms", "1"}, {"partitioner", "murmur2_random"}, {"queue.buffering.max.kbytes", "32768"}},
        fixed);
    topic_.reset(rd_kafka_topic_new(producer_.get(), topic().c_str(), nullptr));
  }

  void drop_producer() {
    if (!producer_) return;
    rd_kafka_purge(producer_.get(), RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT);
    rd_kafka_poll(producer_.get(), 0);
    topic_.reset();
    producer_.reset();
    health_.take_delivery_failure();
    is_ready_ = is_open_ = false;
    produced_ = 0;
  }

  // Repeats `work` on new producers until it gets through.
  void persist(const auto& work) {
    for (Backoff backoff;;) {
      try {
        if (!is_ready_) get_ready();
        return work();
      } catch (const Broken& broken) {
        if (!is_transactional()) give_up(broken);
        health_.lose("the transaction failed: " + broken.cause);
        drop_producer();
      }
      std::this_thread::sleep_for(std::min(backoff.next(), 1000ms));
      check_stop();
    }
  }

  [[noreturn]] void give_up(const Broken& broken) const {
    throw model::DataError(fmt::format("{}: matches could not be written: {}", settings_.shown,
                                       settings_.without_secrets(broken.cause)));
  }

  void get_ready() {
    if (!producer_) make_producer();
    if (is_transactional()) {
      retry([this] { return rd_kafka_init_transactions(producer_.get(), kRequestMs); });
      await_topic();
      const std::optional<std::uint64_t> stored = stored_total();
      if (total_ && stored && stored != total_ && stored != attempted_) {
        throw model::DataError(settings_.shown + ": another run writes under the same identity",
                               "a folder of checkpoints must not be copied and then used twice");
      }
      if (stored) total_ = stored;
      health_.regain();
    }
    is_ready_ = true;
  }

  // The total is stored under the topic's name. Asking for it makes it, where the brokers allow that.
  void await_topic() {
    for (int attempt = 1;; ++attempt) {
      const rd_kafka_metadata_t* answer = nullptr;
      rd_kafka_resp_err_t error = rd_kafka_metadata(producer_.get(), 0, topic_.get(), &answer, kRequestMs);
      const Owned<const rd_kafka_metadata_t> metadata(answer);
      if (metadata && metadata->topic_cnt == 1) error = metadata->topics->err;
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
      const std::string cause = fmt::format("{}: {}", topic(), rd_kafka_err2str(error));
      if (is_permanent(error)) health_.fail(cause);
      constexpr int kQuietAttempts = 40;
      if (attempt == kQuietAttempts) health_.lose(cause);
      wait(kPollMs);
    }
  }

  std::optional<std::uint64_t> stored_total() {
    const Owned<rd_kafka_t> reader = health_.make_client(
        RD_KAFKA_CONSUMER, {},
        {{"group.id", name_}, {"enable.auto.commit", "false"}, {"isolation.level", "read_committed"}});
    // It looks for the group's coordinator as soon as it has a broker, and else only once a second.
    const rd_kafka_metadata_t* answer = nullptr;
    rd_kafka_metadata(reader.get(), 0, nullptr, &answer, kRequestMs);
    Owned<const rd_kafka_metadata_t>(answer).reset();
    for (;; wait(kPollMs)) {
      const Offsets offsets = no_offsets();
      add_offset(offsets, topic(), 0, RD_KAFKA_OFFSET_INVALID);
      rd_kafka_resp_err_t error = rd_kafka_committed(reader.get(), offsets.get(), kRequestMs);
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR) error = offsets->elems->err;
      const std::int64_t total = offsets->elems->offset;
      if (error == RD_KAFKA_RESP_ERR_NO_ERROR)
        return total < 0 ? std::nullopt : std::optional<std::uint64_t>(total);
      if (is_permanent(error))
        health_.fail(fmt::format("the group '{}': {}", name_, rd_kafka_err2str(error)));
    }
  }

  void store_total(std::uint64_t total) {
    const Offsets offsets = no_offsets();
    add_offset(offsets, topic(), 0, static_cast<std::int64_t>(total));
    const Owned<rd_kafka_consumer_group_metadata_t> group(
        rd_kafka_consumer_group_metadata_new(name_.c_str()));
    retry([&] {
      return rd_kafka_send_offsets_to_transaction(producer_.get(), offsets.get(), group.get(), kRequestMs);
    });
  }

  void begin() {
    if (!is_open_) retry([this] { return rd_kafka_begin_transaction(producer_.get()); });
    is_open_ = true;
  }

  void produce_uncommitted() {
    for (; produced_ < uncommitted_.size(); ++produced_) {
      begin();
      const Match& match = uncommitted_[produced_];
      produce(match.json, match.id, match.key);
    }
  }

  void produce(std::string_view json, std::string_view id, std::string_view key) {
    std::array<rd_kafka_vu_t, 5> parts{};
    parts[0] = {RD_KAFKA_VTYPE_RKT, {.rkt = topic_.get()}};
    parts[1] = {RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}};
    parts[2] = {RD_KAFKA_VTYPE_VALUE, {.mem = {const_cast<char*>(json.data()), json.size()}}};
    parts[3] = {RD_KAFKA_VTYPE_KEY,
                {.mem = {key.empty() ? nullptr : const_cast<char*>(key.data()), key.size()}}};
    parts[4] = {RD_KAFKA_VTYPE_HEADER, {.header = {"id", id.data(), static_cast<ssize_t>(id.size())}}};
    while (const Owned<rd_kafka_error_t> error{
        rd_kafka_produceva(producer_.get(), parts.data(), parts.size())}) {
      if (rd_kafka_error_code(error.get()) != RD_KAFKA_RESP_ERR__QUEUE_FULL) break_on(*error);
      wait(kPollMs);
    }
    constexpr std::uint64_t kBetweenPolls = 256;
    if (++sent_ % kBetweenPolls == 0) poll(0);
  }

  void await_deliveries() {
    while (rd_kafka_flush(producer_.get(), kPollMs) != RD_KAFKA_RESP_ERR_NO_ERROR) wait(0);
    poll(0);
  }

  void retry(const auto& call) {
    while (const Owned<rd_kafka_error_t> error{call()}) {
      if (rd_kafka_error_is_retriable(error.get()) == 0) break_on(*error);
      wait(kPollMs);
    }
  }

  [[noreturn]] void break_on(const rd_kafka_error_t& error) {
    const std::string cause = rd_kafka_error_string(&error);
    if (is_permanent(rd_kafka_error_code(&error))) health_.fail(cause);
    rd_kafka_poll(producer_.get(), 0);
    health_.check();
    throw Broken{cause};
  }

  void poll(int milliseconds) {
    rd_kafka_poll(producer_.get(), milliseconds);
    health_.check();
    if (health_.take_delivery_failure())
      throw Broken{"the brokers did not take them, or the topic does not exist"};
  }

  void wait(int milliseconds) {
    poll(milliseconds);
    check_stop();
  }

  void check_stop() {
    if (stop_ == nullptr || !*stop_) return;
    if (!stop_by_) stop_by_ = Clock::now() + kLastWait;
    if (Clock::now() > *stop_by_) throw model::Stopped();
  }

  KafkaSettings settings_;
  std::string key_;
  std::string name_;  // of the transactions and of the group; empty without them
  const std::atomic<bool>* stop_;
  std::optional<Clock::time_point> stop_by_;
  KafkaHealth health_;
  Owned<rd_kafka_t> producer_;
  Owned<rd_kafka_topic_t> topic_;
  bool is_ready_ = false;
  std::uint64_t sent_ = 0;

  bool is_open_ = false;  // a transaction
  std::vector<Match> uncommitted_;
  std::size_t produced_ = 0;  // of those, by this producer
  std::optional<std::uint64_t> total_;
  std::optional<std::uint64_t> attempted_;  // a total whose commit may or may not have come through
  Clock::time_point renew_at_;
};

}  // namespace

std::unique_ptr<Outlet> open_kafka_outlet(const Url& url, OutletOptions options) {
  return std::make_unique<KafkaOutlet>(url, std::move(options));
}

}  // namespace semcep::connectors
