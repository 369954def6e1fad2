package semcep.flink.job;

import java.io.IOException;
import java.util.Properties;
import org.apache.flink.api.common.serialization.Encoder;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.file.sink.FileSink;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.functions.sink.filesystem.OutputFileConfig;
import org.apache.flink.streaming.api.functions.sink.filesystem.bucketassigners.BasePathBucketAssigner;
import org.apache.flink.streaming.api.functions.sink.filesystem.rollingpolicies.OnCheckpointRollingPolicy;
import org.apache.kafka.clients.producer.ProducerRecord;
import semcep.flink.Match;
import semcep.flink.Reject;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Native;

/** Where the matches and the rejects go. */
final class Outputs {
  private final Call call;
  private final boolean isEndless;
  private final boolean takesCheckpoints;

  Outputs(Call call, boolean isEndless, boolean takesCheckpoints) {
    this.call = call;
    this.isEndless = isEndless;
    this.takesCheckpoints = takesCheckpoints;
  }

  /** A sink for each branch, with its parallelism, keeps the matches of a partition in order. */
  void write(String branch, DataStream<Match> matches) {
    Sink<Match> sink = call.output == null ? new Printer()
        : KafkaAddress.isOne(call.output)
        ? toKafka(branch)
        : toFolder("--output", call.output, (match, out) -> out.write(Native.bytes(match.json() + "\n")));
    String id = "semcep: output " + branch;
    matches.sinkTo(sink).name(id).uid(id).getTransformation().setParallelism(
        matches.getParallelism(), matches.getTransformation().isParallelismConfigured());
  }

  void keep(DataStream<Reject> rejects) {
    if (call.output != null && !KafkaAddress.isOne(call.output)
        && FileNames.folder("--output", call.output).equals(FileNames.folder("--rejects", call.rejects))) {
      throw Errors.usage("--output and --rejects name the same folder");
    }
    String id = "semcep: rejects";
    rejects
        .sinkTo(toFolder("--rejects", call.rejects, (reject, out) -> out.write(Native.bytes(lineOf(reject)))))
        .name(id)
        .uid(id);
  }

  private <T> Sink<T> toFolder(String option, String folder, Encoder<T> encoder) {
    if (isEndless && !takesCheckpoints) {
      throw Errors.usage(
          option + ": Flink finishes files only at checkpoints, and this job takes none and never ends",
          "add -D execution.checkpointing.interval=10s -D execution.checkpointing.dir=URL");
    }
    return FileSink.forRowFormat(FileNames.folder(option, folder), encoder)
        .withBucketAssigner(new BasePathBucketAssigner<>())
        .withRollingPolicy(OnCheckpointRollingPolicy.build())
        .withOutputFileConfig(new OutputFileConfig("part", ".jsonl"))
        .build();
  }

  private Sink<Match> toKafka(String branch) {
    KafkaAddress address = new KafkaAddress(call.output, "key", "transactions");
    if (address.topics.size() > 1) {
      throw Errors.usage("--output: " + address.shown + " names several topics");
    }
    String topic = address.topics.get(0);
    boolean hasKey = address.choice("key", "event", "none").equals("event");
    String prefix = address.option("transactions");
    address.mostPartitions("write"); // else the producer would wait, fail and restart for ever
    Properties properties = address.properties;
    properties.putIfAbsent("transaction.timeout.ms", "900000"); // Flink's hour is more than brokers allow
    return KafkaSink.<Match>builder()
        .setKafkaProducerConfig(properties)
        .setDeliveryGuarantee(
            takesCheckpoints ? DeliveryGuarantee.EXACTLY_ONCE : DeliveryGuarantee.AT_LEAST_ONCE)
        .setTransactionalIdPrefix(
            (prefix != null ? prefix : "semcep-" + topic + "-" + call.program.getFileName()) + "-" + branch)
        .setRecordSerializer((match, context, timestamp)
                                 -> new ProducerRecord<>(topic, hasKey ? Native.bytes(match.event()) : null,
                                     Native.bytes(match.json())))
        .build();
  }

  private static String lineOf(Reject reject) {
    return "{\"source\":" + quoted(reject.source()) + ",\"line\":" + reject.line() + ",\"reason\":"
        + quoted(reject.reason().split("\nhint: ")[0]) + ",\"record\":" + quoted(reject.record()) + "}\n";
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    for (char each : text.toCharArray()) {
      int special = "\"\\\n\r\t".indexOf(each);
      if (special >= 0) {
        json.append('\\').append("\"\\nrt".charAt(special));
      } else if (Character.isISOControl(each) || Character.getType(each) == Character.FORMAT) {
        json.append(String.format("\\u%04x", (int) each));
      } else {
        json.append(each);
      }
    }
    return json.append('"').toString();
  }

  /** Flink's own puts the subtask's number before each line, and writes in the locale's encoding. */
  private static final class Printer implements Sink<Match> {
    private static final long serialVersionUID = 1;

    @Override
    public SinkWriter<Match> createWriter(WriterInitContext context) {
      return new SinkWriter<>() {
        @Override
        public void write(Match match, Context unused) throws IOException {
          System.out.write(Native.bytes(match.json() + "\n"));
          if (System.out.checkError()) {
            throw Errors.data("cannot write to standard output", "");
          }
        }

        @Override
        public void flush(boolean isEnd) {}

        @Override
        public void close() {}
      };
    }
  }
}
