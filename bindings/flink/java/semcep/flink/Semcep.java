package semcep.flink;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.types.Row;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Options;
import semcep.flink.runtime.RowEncoder;
import semcep.flink.runtime.Topology;

/**
 * Applies a program to data streams, in event time. The inputs need watermarks that follow their events'
 * times.
 *
 * <pre>{@code
 * DataStream<Match> matches = Semcep.fromFile(Path.of("rally.cep"))
 *     .knowledge("/shared/companies.ttl")
 *     .input("ticks", ticks, (tick, out) -> out.epochMillis(tick.time).add(tick.symbol).add(tick.price))
 *     .detect("rally")
 *     .matches();
 * }</pre>
 *
 * <p>The program's text travels with the job. What it includes, and the knowledge, must be readable under the
 * same absolute paths on the client and on all task managers.
 */
public final class Semcep {
  private Options options;
  private boolean skipsRejects;
  private final Map<String, Function<Layout.Stream, Topology.Input<?>>> inputs = new LinkedHashMap<>();

  private Semcep(Options options) {
    this.options = options;
  }

  public static Semcep fromFile(Path program) {
    return new Semcep(Options.ofFile(program));
  }

  /** Paths in the text are relative to the client's working directory. */
  public static Semcep fromText(String program) {
    return new Semcep(Options.ofText(program, Path.of("program")));
  }

  /** As {@code --param}. */
  public Semcep param(String name, String value) {
    return with("param", requireNonNull(name) + "=" + requireNonNull(value));
  }

  /** As {@code --kb}: {@code [name=]source}. Repeatable. */
  public Semcep knowledge(String source) {
    return with("kb", source);
  }

  /** As {@code --emit}. Repeatable. */
  public Semcep emit(String name) {
    return with("emit", name);
  }

  /** As {@code --close-windows}. */
  public Semcep closeWindows() {
    return with("close-windows", "");
  }

  /** As {@code --max-memory}, for each task that detects. */
  public Semcep maxMemory(long bytes) {
    if (bytes <= 0) {
      throw Errors.usage("maxMemory must be positive, not " + bytes);
    }
    return with("max-memory", Long.toString(bytes));
  }

  /** Bad and late events go to {@link Detection#rejects}. Else the first one fails the job. */
  public Semcep skipRejects() {
    skipsRejects = true;
    return this;
  }

  /**
   * An attribute reads the field of its name, ignoring case. The type must name the fields, as
   * Types.ROW_NAMED does, or the rows themselves, as those of a table do.
   */
  public Semcep input(String stream, DataStream<Row> events) {
    return add(stream,
        declared
        -> Topology.Input.of(declared, events, new RowEncoder(declared, events.getType()), skipsRejects));
  }

  public <T> Semcep input(String stream, DataStream<T> events, EventEncoder<T> encoder) {
    return add(stream, declared -> Topology.Input.of(declared, events, encoder, skipsRejects));
  }

  /**
   * Checks the program, and adds its operators to the job.
   *
   * @param uid starts the names and ids of the operators, by which a savepoint finds them; unique in the job
   * @throws SemcepException if the program is wrong, or the inputs do not fit it
   */
  public Detection detect(String uid) {
    Layout layout = new Layout(options);
    List<Topology.Input<?>> bound = new ArrayList<>();
    inputs.forEach((stream, input) -> bound.add(input.apply(layout.stream(stream))));
    Topology topology = new Topology(uid, layout, bound);
    return new Detection(Topology.union(topology.matches().values()), Topology.union(topology.rejects()));
  }

  private Semcep with(String name, String value) {
    options = options.with(name, value);
    return this;
  }

  private Semcep add(String stream, Function<Layout.Stream, Topology.Input<?>> input) {
    if (inputs.putIfAbsent(stream, input) != null) {
      throw Errors.usage("the stream '" + stream + "' has an input already", "give it the union of the two");
    }
    return this;
  }
}
