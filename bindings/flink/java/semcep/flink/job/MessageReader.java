package semcep.flink.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import semcep.flink.Reject;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Native;
import semcep.flink.runtime.Options;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/** Parses Kafka's messages inside the source, where each partition has a watermark of its own. */
final class MessageReader implements KafkaRecordDeserializationSchema<Transcript> {
  private static final long serialVersionUID = 1;
  // A rank is the topic, the partition, and the low bits of the offset.
  private static final int OFFSET_BITS = 40;
  private static final int PARTITION_BITS = 16;
  static final int MOST_TOPICS = 1 << (Long.SIZE - OFFSET_BITS - PARTITION_BITS);

  private final Options options;
  private final Layout.Stream stream;
  private final ArrayList<String> topics;
  private final int earlierTopics;
  private final long maxAhead;
  private transient Transcriber transcriber;
  private transient Map<Long, Partition> partitions;

  private static final class Partition {
    final byte[] name;
    final byte[] topic;
    long arrival = Times.DAWN;

    Partition(ConsumerRecord<?, ?> message) {
      name = Native.bytes(message.topic() + "/" + message.partition());
      topic = Native.bytes(message.topic());
    }
  }

  MessageReader(
      Options options, Layout.Stream stream, List<String> topics, int earlierTopics, long maxAhead) {
    this.options = options;
    this.stream = stream;
    this.topics = new ArrayList<>(topics);
    this.earlierTopics = earlierTopics;
    this.maxAhead = maxAhead;
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) {
    transcriber = new Transcriber(options, stream.name());
    partitions = new HashMap<>();
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> message, Collector<Transcript> out) {
    long place =
        (long) (earlierTopics + topics.indexOf(message.topic())) << PARTITION_BITS | message.partition();
    Partition partition = partitions.computeIfAbsent(place, unused -> new Partition(message));
    long now = Times.toNanos(System.currentTimeMillis());
    long stamp = Times.toNanos(message.timestamp());
    long arrival = Math.max(partition.arrival, message.timestamp() < 0 ? now : stamp);
    long rank = place << OFFSET_BITS | message.offset() & (1L << OFFSET_BITS) - 1;
    byte[] payload = message.value() == null ? new byte[0] : message.value();

    Transcript transcript = transcriber.transcribe(payload,
        new Transcriber.Source(
            partition.name, message.offset(), rank, arrival, partition.topic, message.key()));
    if (transcript.newest() > now && transcript.newest() - now > maxAhead) {
      // It would make all other events late.
      String reason =
          "the time " + Instant.EPOCH.plusNanos(transcript.newest()) + " is too far ahead of the wall clock";
      transcript = Transcript.of(new Reject(new String(partition.name, UTF_8), message.offset(),
          Errors.withHint(reason, "--max-ahead allows more"), new String(payload, UTF_8)));
    } else {
      partition.arrival = arrival;
    }
    out.collect(transcript);
  }

  @Override
  public TypeInformation<Transcript> getProducedType() {
    return Types.POJO(Transcript.class);
  }
}
