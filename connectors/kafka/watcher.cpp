#include "connectors/kafka/watcher.h"

#include <algorithm>
#include <span>
#include <utility>

#include <fmt/core.h>

namespace semcep::connectors {
namespace {

using namespace std::chrono_literals;

constexpr auto kBetweenEnds = 200ms;
constexpr auto kBetweenPartitions = 500ms;
constexpr auto kFreshness = 1s;
constexpr int kTimeoutMs = 2000;

}  // namespace

KafkaWatcher::KafkaWatcher(rd_kafka_t& client, const KafkaSettings& settings, KafkaHealth& health,
                           Start start, std::function<void()> wake)
    : client_(client), health_(health), start_(start), wake_(std::move(wake)) {
  for (const std::string& topic : settings.topics)
    topics_[topic].reset(rd_kafka_topic_new(&client, topic.c_str(), nullptr));
  thread_ = std::thread([this] { run(); });
}

KafkaWatcher::~KafkaWatcher() {
  is_stopping_ = true;
  nudge();
  thread_.join();
}

bool KafkaWatcher::update(std::vector<Partition>& partitions) {
  if (!has_news_.exchange(false)) return false;
  const std::lock_guard lock(mutex_);
  partitions = published_;
  return true;
}

bool KafkaWatcher::is_connected() const {
  return breaks_seen_ == health_.breaks() && Clock::now() < fresh_until_.load();
}

void KafkaWatcher::nudge() {
  const std::lock_guard lock(mutex_);
  is_nudged_ = true;
  called_.notify_one();
}

void KafkaWatcher::run() {
  for (Clock::time_point next_search; !is_stopping_;) {
    const std::uint64_t breaks = health_.breaks();
    const bool searches = Clock::now() >= next_search;
    const bool answered = (!searches || find_partitions()) && !is_stopping_ && find_starts() && find_ends();
    if (searches || !answered) next_search = Clock::now() + (answered ? kBetweenPartitions : 0ms);
    if (answered) health_.regain();
    while (rd_kafka_poll(&client_, 0) > 0) {
    }
    std::unique_lock lock(mutex_);
    if (answered) {
      const bool has_grown = published_.size() != found_.size();
      published_ = found_;
      has_news_ = true;
      breaks_seen_ = breaks;
      fresh_until_ = Clock::now() + kFreshness;
      if (has_grown && wake_) wake_();
    }
    called_.wait_for(lock, kBetweenEnds, [this] { return std::exchange(is_nudged_, false); });
  }
}

bool KafkaWatcher::accept(rd_kafka_resp_err_t error, const std::string& topic) {
  if (error == RD_KAFKA_RESP_ERR_NO_ERROR) return true;
  // The client's own errors say more.
  while (rd_kafka_poll(&client_, 0) > 0) {
  }
  const std::string cause = (topic.empty() ? "" : topic + ": ") + rd_kafka_err2str(error);
  if (is_permanent(error)) {
    health_.fail(cause);
  } else if (error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__TRANSPORT) {
    health_.lose("the brokers do not answer");
  } else if (error != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE &&
             error != RD_KAFKA_RESP_ERR_NOT_LEADER_FOR_PARTITION) {
    health_.lose(cause);
  }
  return false;
}

bool KafkaWatcher::find_partitions() {
  for (const auto& [topic, handle] : topics_) {
    const rd_kafka_metadata_t* answer = nullptr;
    if (is_stopping_ || !accept(rd_kafka_metadata(&client_, 0, handle.get(), &answer, kTimeoutMs)))
      return false;
    const Owned<const rd_kafka_metadata_t> metadata(answer);
    if (metadata->topic_cnt != 1) return false;
    const rd_kafka_metadata_topic_t& described = *metadata->topics;
    const bool is_absent = described.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART;
    if (!is_absent && !accept(described.err, topic)) return false;
    if (is_absent && missed_topics_.insert(topic).second)
      health_.tell(fmt::format("warning: the topic '{}' does not exist; waiting for it", topic));
    for (auto id = static_cast<std::int32_t>(std::ranges::count(found_, topic, &Partition::topic));
         id < std::max(1, described.partition_cnt); ++id)
      found_.push_back({topic, id});
    for (Partition& partition : found_) {
      if (partition.topic == topic && !is_absent && !partition.end) partition.end = 0;
    }
  }
  return true;
}

Offsets KafkaWatcher::ask(bool committed) {
  Offsets offsets = no_offsets();
  for (const Partition& partition : found_) {
    if (partition.end) add_offset(offsets, partition.topic, partition.id, RD_KAFKA_OFFSET_END);
  }
  if (offsets->cnt == 0) return offsets;
  if (!accept(
          (committed ? rd_kafka_committed : rd_kafka_offsets_for_times)(&client_, offsets.get(), kTimeoutMs)))
    return nullptr;
  for (const rd_kafka_topic_partition_t& each : std::span(offsets->elems, offsets->cnt)) {
    if (!accept(each.err, each.topic) || (!committed && each.offset < 0)) return nullptr;
  }
  return offsets;
}

bool KafkaWatcher::find_starts() {
  if (start_ == Start::kEarliest) return true;
  const Offsets offsets = ask(start_ == Start::kGroup);
  if (!offsets) return false;
  for (Partition& partition : found_) {
    const auto* found =
        rd_kafka_topic_partition_list_find(offsets.get(), partition.topic.c_str(), partition.id);
    if (found != nullptr && found->offset >= 0) partition.start = found->offset;
  }
  start_ = Start::kEarliest;
  return true;
}

bool KafkaWatcher::find_ends() {
  const Offsets offsets = ask(false);
  if (!offsets) return false;
  for (Partition& partition : found_) {
    if (const auto* found =
            rd_kafka_topic_partition_list_find(offsets.get(), partition.topic.c_str(), partition.id))
      partition.end = found->offset;
  }
  return true;
}

}  // namespace semcep::connectors
