#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <optional>
#include <set>
#include <thread>
#include <vector>

#include "connectors/kafka/client.h"

namespace semcep::connectors {

// A thread that asks the brokers which partitions there are, and where they end. Their answers are also the
// only sign that a silent partition is still connected.
class KafkaWatcher {
 public:
  enum class Start : std::uint8_t { kEarliest, kLatest, kGroup };

  struct Partition {
    std::string topic;
    std::int32_t id = 0;
    std::int64_t start = RD_KAFKA_OFFSET_BEGINNING;
    std::optional<std::int64_t> end;  // none while the topic does not exist
  };

  // `start` is for the partitions that it finds first. The references must outlive it.
  KafkaWatcher(rd_kafka_t& client, const KafkaSettings& settings, KafkaHealth& health, Start start,
               std::function<void()> wake);
  ~KafkaWatcher();

  // They are only ever added to. A topic that does not exist has a partition 0. False if nothing has changed.
  bool update(std::vector<Partition>& partitions);
  // Whether the ends are fresh.
  [[nodiscard]] bool is_connected() const;

  // Asks at once. That wakes librdkafka, which would else take a second to see that a full queue has room
  // again.
  void nudge();

 private:
  using Clock = std::chrono::steady_clock;

  void run();
  bool find_partitions();
  bool find_starts();
  bool find_ends();
  // Null if it failed.
  Offsets ask(bool committed);
  bool accept(rd_kafka_resp_err_t error, const std::string& topic = {});

  rd_kafka_t& client_;
  KafkaHealth& health_;
  Start start_;
  std::function<void()> wake_;

  // Of its own thread.
  std::map<std::string, Owned<rd_kafka_topic_t>> topics_;
  std::set<std::string> missed_topics_;
  std::vector<Partition> found_;

  std::mutex mutex_;
  std::condition_variable called_;
  std::vector<Partition> published_;
  bool is_nudged_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::atomic<bool> has_news_ = false;
  std::atomic<Clock::time_point> fresh_until_{};
  std::atomic<std::uint64_t> breaks_seen_ = 0;
  std::thread thread_;
};

}  // namespace semcep::connectors
