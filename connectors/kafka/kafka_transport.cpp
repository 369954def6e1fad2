// Each partition has a queue of its own, so one that is not asked for stops being fetched. The position is a
// list of (topic, partition, next offset), where -2 is the beginning.
#include <algorithm>
#include <deque>
#include <map>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "connectors/kafka/kafka.h"
#include "connectors/kafka/watcher.h"
#include "model/diagnostic.h"
#include "model/state.h"

namespace semcep::connectors {
namespace {

using Start = KafkaWatcher::Start;
using Positions = std::map<std::pair<std::string, std::int32_t>, std::int64_t>;

Positions read_positions(std::string_view saved) {
  Positions positions;
  for (model::StateReader in(saved); !in.at_end();) {
    const Positions::key_type partition{in.text(), static_cast<std::int32_t>(in.number())};
    positions[partition] = in.integer();
  }
  return positions;
}

KafkaProperties consumer_defaults() {
  return {{"isolation.level", "read_committed"}, {"auto.offset.reset", "error"},
          {"fetch.wait.max.ms", "100"},          {"fetch.error.backoff.ms", "100"},
          {"queued.min.messages", "20000"},      {"queued.max.messages.kbytes", "4096"}};
}

class KafkaTransport final : public Transport {
 public:
  KafkaTransport(const Url& url, TransportOptions options)
      : settings_(url, {"start", "group"}),
        group_(settings_.option("group")),
        wake_(std::move(options.wake)),
        health_(settings_, std::move(options.notify), wake_),
        positions_(read_positions(options.position)) {
    const std::string start = settings_.option("start", {"earliest", "latest", "group"});
    if (start == "group" && group_.empty())
      throw model::UsageError(settings_.shown + ": start=group needs a group", "add group=NAME");
    KafkaProperties fixed{{"enable.auto.commit", "false"},
                          {"auto.commit.enable", "false"},
                          {"enable.auto.offset.store", "false"},
                          {"enable.partition.eof", "true"}};
    if (!group_.empty()) fixed["group.id"] = group_;
    client_ = health_.make_client(RD_KAFKA_CONSUMER, consumer_defaults(), fixed);
    commits_.reset(rd_kafka_queue_new(client_.get()));
    const Start first = start == "latest"  ? Start::kLatest
                        : start == "group" ? Start::kGroup
                                           : Start::kEarliest;
    watcher_.emplace(*client_, settings_, health_, positions_.empty() ? first : Start::kEarliest, wake_);
  }

  ~KafkaTransport() override {
    constexpr int kLastCommitMs = 2000;
    if (watcher_->is_connected()) {
      while (commits_under_way_ > 0 && rd_kafka_queue_poll_callback(commits_.get(), kLastCommitMs) > 0) {
      }
    }
    watcher_.reset();
    taken_.clear();
    for (Partition& partition : partitions_) {
      if (!partition.queue) continue;
      rd_kafka_queue_cb_event_enable(partition.queue.get(), nullptr, nullptr);
      rd_kafka_consume_stop(partition.handle.get(), partition.id);
    }
  }

  std::size_t partitions() override {
    health_.check();
    if (!watcher_->update(found_)) return partitions_.size();
    for (std::size_t index = 0; index < found_.size(); ++index) {
      const KafkaWatcher::Partition& found = found_[index];
      if (index == partitions_.size()) {
        std::int64_t& next = positions_.try_emplace({found.topic, found.id}, found.start).first->second;
        partitions_.push_back({found.topic, found.id, next});
      }
      if (found.end && !partitions_[index].queue) start(partitions_[index]);
    }
    return partitions_.size();
  }

  [[nodiscard]] std::string name_of(std::size_t partition) const override {
    return fmt::format("{}/{}", partitions_[partition].topic, partitions_[partition].id);
  }

  void take(std::size_t index, std::size_t most, std::vector<Message>& messages) override {
    health_.check();
    messages.clear();
    taken_.clear();
    Partition& partition = partitions_[index];
    if (!partition.queue) return;
    std::size_t queued = rd_kafka_queue_length(partition.queue.get());
    // A backlog may have filled the queue.
    if (queued > 0 && partition.is_far_behind && queued <= 3 * most) watcher_->nudge();
    // The queue rings only when it stops being empty, so nothing may be left behind an empty answer.
    for (; queued > 0 && messages.empty(); queued = rd_kafka_queue_length(partition.queue.get())) {
      batch_.resize(std::min(most, queued));
      const ssize_t count =
          rd_kafka_consume_batch_queue(partition.queue.get(), 0, batch_.data(), batch_.size());
      if (count <= 0) break;
      const std::size_t first = taken_.size();
      for (rd_kafka_message_t* message : std::span(batch_).first(count)) taken_.emplace_back(message);
      for (const auto& message : std::span(taken_).subspan(first)) add(*message, partition, messages);
    }
    partition.is_far_behind =
        !messages.empty() && high_watermark_of(partition) - partition.next > std::int64_t(queued);
  }

  // An open transaction counts as a backlog, since its events are on their way.
  bool is_caught_up(std::size_t index) override {
    const Partition& partition = partitions_[index];
    if (!watcher_->is_connected()) return false;
    return !partition.queue ||
           partition.reached >= std::max(*found_[index].end, high_watermark_of(partition));
  }

  std::string position() override {
    model::StateWriter out;
    for (const auto& [partition, next] : positions_) {
      out.text(partition.first);
      out.number(partition.second);
      out.integer(next);
    }
    saved_ = positions_;
    return out.take();
  }

  // The group only shows how far the run has come, so a commit that fails is left to the next.
  void commit() override {
    rd_kafka_queue_poll_callback(commits_.get(), 0);
    constexpr int kMostUnderWay = 8;
    if (group_.empty() || saved_ == committed_ || commits_under_way_ >= kMostUnderWay) return;
    const Offsets offsets = no_offsets();
    for (const auto& [partition, next] : saved_) {
      if (next >= 0) add_offset(offsets, partition.first, partition.second, next);
    }
    const auto done = [](rd_kafka_t*, rd_kafka_resp_err_t error, rd_kafka_topic_partition_list_t*,
                         void* self) { static_cast<KafkaTransport*>(self)->end_commit(error); };
    if (offsets->cnt == 0 ||
        rd_kafka_commit_queue(client_.get(), offsets.get(), commits_.get(), done, this) != 0)
      return;
    ++commits_under_way_;
    committed_ = saved_;
  }

 private:
  struct Partition {
    std::string topic;
    std::int32_t id;
    std::int64_t& next;         // in `positions_`
    std::int64_t reached = -1;  // `next`, once the broker has borne it out
    Owned<rd_kafka_topic_t> handle;
    Owned<rd_kafka_queue_t> queue;
    bool is_far_behind = false;  // the broker has more than the queue
    bool has_been_warned = false;
  };

  void start(Partition& partition) {
    partition.handle.reset(rd_kafka_topic_new(client_.get(), partition.topic.c_str(), nullptr));
    Owned<rd_kafka_queue_t> queue(rd_kafka_queue_new(client_.get()));
    if (wake_) {
      const auto ring = [](rd_kafka_t*, void* self) { static_cast<KafkaTransport*>(self)->wake_(); };
      rd_kafka_queue_cb_event_enable(queue.get(), ring, this);
    }
    if (rd_kafka_consume_start_queue(partition.handle.get(), partition.id, partition.next, queue.get()) !=
        0) {
      throw model::DataError(fmt::format("{}: cannot read {}/{}: {}", settings_.shown, partition.topic,
                                         partition.id, rd_kafka_err2str(rd_kafka_last_error())));
    }
    partition.queue = std::move(queue);
  }

  [[nodiscard]] std::int64_t high_watermark_of(const Partition& partition) const {
    std::int64_t low = 0;
    std::int64_t high = 0;
    rd_kafka_get_watermark_offsets(client_.get(), partition.topic.c_str(), partition.id, &low, &high);
    return high;
  }

  void add(const rd_kafka_message_t& message, Partition& partition, std::vector<Message>& messages) {
    if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) [[likely]] {
      const std::int64_t stamp = rd_kafka_message_timestamp(&message, nullptr);
      const bool is_time = stamp > 0 && stamp < model::kForever / model::kMillisecond;
      messages.push_back({{static_cast<const char*>(message.payload), message.len},
                          partition.topic,
                          {static_cast<const char*>(message.key), message.key_len},
                          static_cast<std::uint64_t>(message.offset),
                          is_time ? stamp * model::kMillisecond : 0});
      partition.reached = partition.next = message.offset + 1;
    } else if (message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      partition.reached = partition.next = message.offset;
    } else {
      take_error(message, partition);
    }
  }

  void take_error(const rd_kafka_message_t& message, Partition& partition) {
    const std::string name = fmt::format("{}/{}", partition.topic, partition.id);
    if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET && partition.next < 0) {
      // The beginning moved while it was looked up.
      rd_kafka_consume_stop(partition.handle.get(), partition.id);
      rd_kafka_consume_start_queue(partition.handle.get(), partition.id, partition.next,
                                   partition.queue.get());
    } else if (message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET) {
      health_.fail(
          fmt::format("{} no longer has the offset {}, at which the run would go on: retention has deleted "
                      "it, or the topic was made anew",
                      name, partition.next),
          "to go on with what is left, add auto.offset.reset=earliest to the URL's options");
    } else if (is_permanent(message.err)) {
      health_.fail(fmt::format("{}: {}", name, rd_kafka_message_errstr(&message)));
    } else if (!std::exchange(partition.has_been_warned, true)) {
      health_.tell(fmt::format("warning: {}: {}; trying again", name, rd_kafka_message_errstr(&message)));
    }
  }

  void end_commit(rd_kafka_resp_err_t error) {
    --commits_under_way_;
    if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return;
    committed_.clear();
    if (is_permanent(error) || error == RD_KAFKA_RESP_ERR_UNKNOWN_MEMBER_ID) {
      if (std::exchange(has_doubted_group_, true)) return;
      health_.tell(
          fmt::format("warning: the group '{}' takes no offsets: {}", group_, rd_kafka_err2str(error)));
    }
  }

  KafkaSettings settings_;
  std::string group_;
  std::function<void()> wake_;
  KafkaHealth health_;
  Positions positions_;
  Positions saved_;
  Positions committed_;
  int commits_under_way_ = 0;
  bool has_doubted_group_ = false;

  Owned<rd_kafka_t> client_;
  Owned<rd_kafka_queue_t> commits_;
  std::deque<Partition> partitions_;
  std::vector<KafkaWatcher::Partition> found_;
  std::vector<rd_kafka_message_t*> batch_;
  std::vector<Owned<rd_kafka_message_t>> taken_;
  std::optional<KafkaWatcher> watcher_;
};

}  // namespace

std::unique_ptr<Transport> open_kafka_transport(const Url& url, TransportOptions options) {
  return std::make_unique<KafkaTransport>(url, std::move(options));
}

}  // namespace semcep::connectors
