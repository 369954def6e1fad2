package semcep.flink.job;

import java.time.Duration;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.eventtime.WatermarkGenerator;
import org.apache.flink.api.common.eventtime.WatermarkOutput;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.KafkaSourceBuilder;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Native;
import semcep.flink.runtime.Options;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Transcript;

/** The topics of one URL, as a source. */
final class KafkaEvents {
  private final KafkaAddress address;
  private final int earlierTopics; // of the stream

  KafkaEvents(String url, int earlierTopics) {
    this.address = new KafkaAddress(url, "start", "end", "group");
    this.earlierTopics = earlierTopics;
    if (earlierTopics + count() > MessageReader.MOST_TOPICS) {
      throw Errors.usage("a stream reads at most " + MessageReader.MOST_TOPICS + " topics");
    }
  }

  int count() {
    return address.topics.size();
  }

  boolean ends() {
    return address.choice("end", "never", "latest").equals("latest");
  }

  KafkaSource<Transcript> source(Options options, Layout.Stream stream, long maxAhead) {
    KafkaSourceBuilder<Transcript> builder =
        KafkaSource.<Transcript>builder()
            .setProperty("isolation.level", "read_committed")
            .setProperties(address.properties)
            .setTopics(address.topics)
            .setStartingOffsets(start())
            .setDeserializer(new MessageReader(options, stream, address.topics, earlierTopics, maxAhead));
    if (address.option("group") != null) {
      builder.setGroupId(address.option("group"));
    }
    return (ends() ? builder.setBounded(OffsetsInitializer.latest()) : builder).build();
  }

  private OffsetsInitializer start() {
    String start = address.choice("start", "earliest", "latest", "group");
    if (start.equals("group") && address.option("group") == null) {
      throw Errors.usage(address.shown + ": start=group needs group=NAME");
    }
    return start.equals("earliest") ? OffsetsInitializer.earliest()
        : start.equals("latest")    ? OffsetsInitializer.latest()
                                    : OffsetsInitializer.committedOffsets();
  }

  /** Of any one topic. Flink deals each topic's partitions in turn, so that many subtasks all get one. */
  int mostPartitions() {
    return address.mostPartitions("read");
  }

  /** Flink keeps them for each partition. */
  static WatermarkStrategy<Transcript> watermarks(Call call) {
    long delay = call.maxDelay != null ? call.maxDelay : Native.duration("1s");
    WatermarkStrategy<Transcript> strategy = WatermarkStrategy.forGenerator(context -> new Delayed(delay));
    return call.idle == null ? strategy : strategy.withIdleness(Duration.ofNanos(Math.max(1, call.idle)));
  }

  private static final class Delayed implements WatermarkGenerator<Transcript> {
    private final long delay;
    private long newest = Times.DAWN;

    Delayed(long delay) {
      this.delay = delay;
    }

    @Override
    public void onEvent(Transcript transcript, long timestamp, WatermarkOutput output) {
      newest = Math.max(newest, transcript.newest());
    }

    @Override
    public void onPeriodicEmit(WatermarkOutput output) {
      output.emitWatermark(new Watermark(Times.watermark(newest, delay)));
    }
  }
}
