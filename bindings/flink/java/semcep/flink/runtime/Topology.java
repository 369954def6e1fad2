package semcep.flink.runtime;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import semcep.flink.EventEncoder;
import semcep.flink.Match;
import semcep.flink.Reject;

/** Adds a program's operators to a job: for each branch, one that routes each input, and one that detects. */
public final class Topology {
  /** A source of a stream's events. */
  public static final class Input<T> {
    private final String name; // part of the operators' ids
    private final Layout.Stream stream;
    private final DataStream<T> events;
    private final Packer<T> packer;
    private final boolean skipsRejects;

    private Input(
        String name, Layout.Stream stream, DataStream<T> events, Packer<T> packer, boolean skipsRejects) {
      this.name = name;
      this.stream = stream;
      this.events = events;
      this.packer = packer;
      this.skipsRejects = skipsRejects;
    }

    public static <T> Input<T> of(
        Layout.Stream stream, DataStream<T> events, EventEncoder<T> encoder, boolean skipsRejects) {
      if (stream.isRdf) {
        throw Errors.usage(
            "the events of the stream '" + stream.name + "' are RDF graphs, which have no attributes",
            "declare attributes, and map them to a graph");
      }
      EventEncoder<T> cleaned = events.getExecutionEnvironment().clean(encoder);
      return new Input<>(stream.name, stream, events, Packer.of(stream, cleaned), skipsRejects);
    }

    public static Input<Transcript> of(
        String name, Layout.Stream stream, DataStream<Transcript> events, boolean skipsRejects) {
      return new Input<>(name, stream, events, Packer.ofTranscripts(), skipsRejects);
    }
  }

  private final String uid;
  private final List<Input<?>> inputs;
  private final Map<String, DataStream<Match>> matches = new LinkedHashMap<>();
  private final List<DataStream<Reject>> rejects = new ArrayList<>();

  public Topology(String uid, Layout layout, List<Input<?>> inputs) {
    this.uid = uid;
    this.inputs = inputs;
    layout.branches().forEach(branch -> branch.reads().forEach(this::requireInput));
    if (inputs.isEmpty()) {
      throw Errors.usage("there is no input to move the clock");
    }
    StreamExecutionEnvironment environment = inputs.get(0).events.getExecutionEnvironment();
    if (environment.getConfiguration().get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw EngineOperator.inBatchMode();
    }
    for (Layout.Branch branch : layout.branches()) {
      add(branch, layout.options().replacing("emit", branch.outputs()),
          branch.key().isEmpty() ? 1 : keyGroups(environment));
    }
  }

  /** For each branch, by its name. */
  public Map<String, DataStream<Match>> matches() {
    return matches;
  }

  public List<DataStream<Reject>> rejects() {
    return rejects;
  }

  @SuppressWarnings("unchecked") // the array of arguments
  public static <T> DataStream<T> union(Collection<DataStream<T>> streams) {
    return streams.stream().reduce((left, right) -> left.union(right)).orElseThrow();
  }

  private void requireInput(String stream) {
    if (inputs.stream().noneMatch(input -> input.stream.name.equals(stream))) {
      throw Errors.usage("the stream '" + stream + "' has no input");
    }
  }

  /** Flink's own default grows with the parallelism, and would then not fit a savepoint. */
  private static int keyGroups(StreamExecutionEnvironment environment) {
    int set = environment.getMaxParallelism();
    int groups = set > 0 ? set : KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM;
    if (environment.getParallelism() > groups) {
      throw Errors.usage(
          "the parallelism " + environment.getParallelism() + " is above the maximum, " + groups,
          "set pipeline.max-parallelism before the job's first run");
    }
    return groups;
  }

  private void add(Layout.Branch branch, Options options, int keyGroups) {
    String name = branch.key().isEmpty() ? "whole" : "by " + String.join(", ", branch.key());
    List<DataStream<Parcel>> parcels = new ArrayList<>();
    for (Input<?> input : inputs) {
      parcels.add(route(input, name, options, keyGroups));
    }
    KeyedStream<Parcel, Integer> keyed = union(parcels).keyBy(Parcel::key, Types.INT);
    // An unaligned checkpoint would hold parcels, whose layout may change.
    ((PartitionTransformation<Parcel>) keyed.getTransformation())
        .getPartitioner()
        .disableUnalignedCheckpoints();

    boolean skipsRejects = inputs.stream().anyMatch(input -> input.skipsRejects);
    String id = uid + ": detect " + name;
    SingleOutputStreamOperator<Match> detect = keyed.transform(id, Types.POJO(Match.class),
        new DetectOperator(options, keyGroups, branch.outputs().toArray(String[] ::new), skipsRejects));
    detect.uid(id).setMaxParallelism(keyGroups);
    if (branch.key().isEmpty()) {
      // What is chained to it would share its maximum, and could never be rescaled.
      detect.forceNonParallel().disableChaining();
    }
    matches.put(name, detect);
    rejects.add(detect.getSideOutput(EngineOperator.REJECTS));
  }

  private <T> DataStream<Parcel> route(Input<T> input, String branch, Options options, int keyGroups) {
    boolean isFirstBranch = matches.isEmpty();
    String id = uid + ": route " + input.name + " " + branch;
    SingleOutputStreamOperator<Parcel> route = input.events.transform(id, Types.POJO(Parcel.class),
        new RouteOperator<>(options, keyGroups, input.packer, input.skipsRejects, isFirstBranch));
    // It stays in its input's chain, so that no event is sent anywhere before it is filtered.
    route.uid(id).getTransformation().setParallelism(
        input.events.getParallelism(), input.events.getTransformation().isParallelismConfigured());
    if (isFirstBranch) {
      rejects.add(route.getSideOutput(EngineOperator.REJECTS));
    }
    return route;
  }
}
