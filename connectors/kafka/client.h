// What the source and the outlet share of librdkafka.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include <librdkafka/rdkafka.h>

#include "connectors/kafka/settings.h"

namespace semcep::connectors {

struct KafkaDeleter {
  void operator()(rd_kafka_t* client) const {
    rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
  }
  void operator()(rd_kafka_conf_t* conf) const { rd_kafka_conf_destroy(conf); }
  void operator()(rd_kafka_topic_t* topic) const { rd_kafka_topic_destroy(topic); }
  void operator()(rd_kafka_queue_t* queue) const { rd_kafka_queue_destroy(queue); }
  void operator()(rd_kafka_message_t* message) const { rd_kafka_message_destroy(message); }
  void operator()(rd_kafka_error_t* error) const { rd_kafka_error_destroy(error); }
  void operator()(rd_kafka_topic_partition_list_t* list) const {
    rd_kafka_topic_partition_list_destroy(list);
  }
  void operator()(const rd_kafka_metadata_t* metadata) const { rd_kafka_metadata_destroy(metadata); }
  void operator()(rd_kafka_consumer_group_metadata_t* group) const {
    rd_kafka_consumer_group_metadata_destroy(group);
  }
};

template <class T>
using Owned = std::unique_ptr<T, KafkaDeleter>;
using Offsets = Owned<rd_kafka_topic_partition_list_t>;

inline Offsets no_offsets() { return Offsets(rd_kafka_topic_partition_list_new(1)); }
inline void add_offset(const Offsets& list, const std::string& topic, std::int32_t partition,
                       std::int64_t offset) {
  rd_kafka_topic_partition_list_add(list.get(), topic.c_str(), partition)->offset = offset;
}

// Whether trying again is of no use.
bool is_permanent(rd_kafka_resp_err_t error);

// What has gone wrong with the clients of one URL. Any thread may use it.
class KafkaHealth {
 public:
  // `settings` must outlive it. `on_failure` may be empty.
  KafkaHealth(const KafkaSettings& settings, std::function<void(const std::string&)> notify,
              std::function<void()> on_failure = {})
      : settings_(settings), notify_(std::move(notify)), on_failure_(std::move(on_failure)) {}

  // The URL's properties come on top of `defaults`, and `fixed` on top of those. The client reports here
  // whenever it is polled. Throws model::UsageError.
  Owned<rd_kafka_t> make_client(rd_kafka_type_t type, KafkaProperties defaults, const KafkaProperties& fixed);

  void tell(const std::string& text) const;
  // The user is told once for each outage, and of its end.
  void lose(const std::string& cause);
  void regain();
  // It grows whenever a connection breaks.
  [[nodiscard]] std::uint64_t breaks() const { return breaks_; }

  void fail(const std::string& cause, const std::string& hint = {});
  // Throws model::DataError for the first failure.
  void check() const;

  // Whether a delivery has failed since the last call, in a way that a new transaction may mend.
  bool take_delivery_failure() { return has_lost_delivery_.exchange(false); }

 private:
  void take_error(rd_kafka_resp_err_t error, std::string_view reason);
  void take_delivery(const rd_kafka_message_t& message);

  const KafkaSettings& settings_;
  std::function<void(const std::string&)> notify_;
  std::function<void()> on_failure_;
  std::atomic<std::uint64_t> breaks_ = 0;
  std::atomic<bool> is_lost_ = false;
  std::atomic<bool> has_lost_delivery_ = false;
  std::once_flag failing_;
  std::atomic<bool> has_failed_ = false;  // then the texts are written
  std::string failure_;
  std::string hint_;
};

}  // namespace semcep::connectors
