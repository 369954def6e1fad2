package semcep.flink.job;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.common.KafkaException;
import semcep.flink.SemcepException;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Topology;
import semcep.flink.runtime.Transcript;

/** Runs a program from files or Kafka. */
public final class Run {
  private final Call call;
  private final Layout layout;
  private final StreamExecutionEnvironment environment;
  private final List<Topology.Input<?>> inputs = new ArrayList<>();
  private boolean hasInputThatEnds;
  private boolean hasEndlessInput;

  private Run(Call call, StreamExecutionEnvironment environment) {
    this.call = call;
    this.layout = new Layout(call.options);
    this.environment = environment;
  }

  /** For `flink run`, whose process it must not end. */
  public static void main(String[] arguments) throws Exception {
    if (List.of(arguments).contains("--help") || List.of(arguments).contains("-h")) {
      try (InputStream help = Run.class.getResourceAsStream("help.txt")) {
        help.transferTo(System.out);
      }
      System.out.flush();
      return;
    }
    Call call = new Call(arguments);
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.getExecutionEnvironment(call.settings);
    addTo(environment, call);
    environment.execute("semcep " + call.program.getFileName());
  }

  /** Runs the job in this process, with the messages and the exit status of `semcep run`. */
  public static final class Local {
    private Local() {}

    public static void main(String[] arguments) throws Exception {
      try {
        Run.main(arguments);
      } catch (Exception error) {
        SemcepException failure = failureIn(error);
        System.err.println("semcep: " + failure.getMessage());
        System.exit(failure.kind() == SemcepException.Kind.USAGE ? 2 : 1);
      }
    }

    /** Throws what is neither semcep's, nor a wrong setting, nor a failed file or broker. */
    private static SemcepException failureIn(Exception error) throws Exception {
      if (error instanceof IllegalArgumentException || error instanceof IllegalConfigurationException) {
        return Errors.usage(Errors.causeOf(error));
      }
      for (Class<? extends Exception> type :
          List.of(SemcepException.class, IOException.class, KafkaException.class)) {
        Exception found =
            ExceptionUtils.findSerializedThrowable(error, type, Run.class.getClassLoader()).orElse(null);
        if (found instanceof SemcepException own) {
          return own;
        } else if (found != null) {
          String cause = found.getCause() == null ? "" : ": " + Errors.causeOf(found.getCause());
          return Errors.data(Errors.causeOf(found) + cause, "");
        }
      }
      throw error;
    }
  }

  static void addTo(StreamExecutionEnvironment environment, Call call) {
    new Run(call, environment).build();
  }

  private void build() {
    for (Layout.Stream stream : layout.streams()) {
      List<String> urls = stream.locations().stream().filter(KafkaAddress::isOne).toList();
      if (urls.size() == stream.locations().size()) {
        addTopics(stream, urls);
      } else if (urls.isEmpty()) {
        addFiles(stream);
      } else {
        throw Errors.usage("--input: the stream '" + stream.name() + "' has both Kafka and a file");
      }
    }
    if (call.idle != null && hasInputThatEnds) {
      throw Errors.usage("--idle cannot be given with an input that ends",
          "once the others were idle, Flink would take that for the end of all");
    }
    Topology topology = new Topology("semcep", layout, inputs);
    Outputs outputs =
        new Outputs(call, hasEndlessInput, environment.getCheckpointConfig().isCheckpointingEnabled());
    topology.matches().forEach(outputs::write);
    if (call.rejects != null) {
      outputs.keep(Topology.union(topology.rejects()));
    }
  }

  private void addFiles(Layout.Stream stream) {
    FileEvents source =
        new FileEvents(layout.options(), stream, FileNames.of(stream.locations()), call.maxDelay);
    String id = "semcep: files of " + stream.name();
    DataStream<Transcript> events =
        environment.fromSource(source, WatermarkStrategy.noWatermarks(), id, Types.POJO(Transcript.class))
            .uid(id)
            .setParallelism(atMost(source.fileCount()));
    inputs.add(Topology.Input.of(stream.name(), stream, events, Boolean.TRUE.equals(call.skipsRejects)));
    hasInputThatEnds = true;
  }

  private void addTopics(Layout.Stream stream, List<String> urls) {
    int earlierTopics = 0;
    for (int number = 0; number < urls.size(); number++) {
      KafkaEvents topics = new KafkaEvents(urls.get(number), earlierTopics);
      String name = stream.name() + (number == 0 ? "" : " " + (number + 1));
      String id = "semcep: topics of " + name;
      DataStream<Transcript> events =
          environment
              .fromSource(
                  topics.source(layout.options(), stream, call.maxAhead), KafkaEvents.watermarks(call), id)
              .uid(id)
              .setParallelism(
                  atMost(topics.mostPartitions())); // a subtask with no partition would hold back the time
      inputs.add(Topology.Input.of(name, stream, events, !Boolean.FALSE.equals(call.skipsRejects)));
      earlierTopics += topics.count();
      hasInputThatEnds |= topics.ends();
      hasEndlessInput |= !topics.ends();
    }
  }

  private int atMost(int subtasks) {
    return Math.max(1, Math.min(environment.getParallelism(), subtasks));
  }
}
