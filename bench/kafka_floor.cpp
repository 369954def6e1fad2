// A bare librdkafka consumer: it reads a topic from its beginning, and prints the bytes of the payloads.
// Usage: kafka_floor BROKER TOPIC PARTITIONS MESSAGES
#include <array>
#include <cstdio>
#include <cstdlib>

#include <librdkafka/rdkafka.h>

int main(int count, char** arguments) {
  if (count != 5) return 2;
  rd_kafka_conf_t* conf = rd_kafka_conf_new();
  rd_kafka_conf_set(conf, "bootstrap.servers", arguments[1], nullptr, 0);
  rd_kafka_conf_set(conf, "auto.commit.enable", "false", nullptr, 0);
  rd_kafka_conf_set(conf, "log_level", "3", nullptr, 0);
  rd_kafka_conf_set(conf, "fetch.wait.max.ms", "100", nullptr, 0);
  // With its usual bounds, librdkafka would rest for a second whenever its queue fills.
  rd_kafka_conf_set(conf, "queued.min.messages", "10000000", nullptr, 0);
  rd_kafka_conf_set(conf, "queued.max.messages.kbytes", "2000000", nullptr, 0);
  rd_kafka_t* client = rd_kafka_new(RD_KAFKA_CONSUMER, conf, nullptr, 0);
  if (client == nullptr) return 1;
  rd_kafka_topic_t* topic = rd_kafka_topic_new(client, arguments[2], nullptr);
  rd_kafka_queue_t* queue = rd_kafka_queue_new(client);
  // Else it may wait for a timer before it finds the leaders.
  const rd_kafka_metadata_t* metadata = nullptr;
  if (rd_kafka_metadata(client, 0, topic, &metadata, 10'000) != RD_KAFKA_RESP_ERR_NO_ERROR) return 1;
  for (int partition = 0; partition < std::atoi(arguments[3]); ++partition)
    rd_kafka_consume_start_queue(topic, partition, 0, queue);

  std::size_t bytes = 0;
  std::array<rd_kafka_message_t*, 4096> messages{};
  for (long left = std::atol(arguments[4]); left > 0;) {
    const ssize_t taken = rd_kafka_consume_batch_queue(queue, 10, messages.data(), messages.size());
    for (ssize_t i = 0; i < taken; ++i, --left) {
      if (messages[i]->err != RD_KAFKA_RESP_ERR_NO_ERROR) return 1;
      bytes += messages[i]->len;
      rd_kafka_message_destroy(messages[i]);
    }
  }
  std::printf("%zu\n", bytes);
  std::fflush(stdout);
  std::_Exit(0);
}
