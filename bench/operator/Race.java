package operator;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionVertex;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import semcep.flink.Semcep;

/**
 * Runs a statement of recovery.cep in one job with semcep's operators, and in the same job with Flink CEP's.
 * bench/flink reads the line that it prints for each pass.
 */
public final class Race {
  private static Set<String> american;

  private final MiniCluster cluster;
  private final Path program;
  private final Path folder;

  private Race(MiniCluster cluster, Path program, Path folder) {
    this.cluster = cluster;
    this.program = program;
    this.folder = folder;
  }

  private DataStream<?> withSemcep(DataStream<Tick> ticks, String statement) {
    return Semcep.fromFile(program)
        .knowledge(folder.resolve("companies.ttl").toString())
        .emit(statement)
        .input("ticks", ticks,
            (tick, out) -> out.epochMillis(tick.time).add(tick.symbol).add(tick.price).add(tick.volume))
        .detect("race")
        .matches();
  }

  private static DataStream<?> withFlinkCep(DataStream<Tick> ticks, String statement) {
    Pattern<Tick, Tick> pattern =
        Pattern.<Tick>begin("a")
            .where(SimpleCondition.of(a -> a.volume > 5000))
            .followedBy("b")
            .where(new IterativeCondition<>() {
              @Override
              public boolean filter(Tick b, Context<Tick> context) throws Exception {
                return b.price < context.getEventsForPattern("a").iterator().next().price;
              }
            })
            .followedBy("c")
            .where(new IterativeCondition<>() {
              @Override
              public boolean filter(Tick c, Context<Tick> context) throws Exception {
                return c.volume > 9800 && c.price > context.getEventsForPattern("a").iterator().next().price;
              }
            })
            .within(Duration.ofMillis(5001)); // it excludes the bound
    DataStream<Tick> relevant =
        statement.equals("Known") ? ticks.filter(tick -> american.contains(tick.symbol)) : ticks;
    return CEP.pattern(relevant.keyBy(tick -> tick.symbol, Types.STRING), pattern)
        .inEventTime()
        .select((Map<String, List<Tick>> match) -> match.get("c").get(0), Types.POJO(Tick.class));
  }

  /** It is chained to the operator that detects, and so shares its thread. */
  private static final class Count<T> extends RichFilterFunction<T> {
    private static final long serialVersionUID = 1;

    private long before;

    @Override
    public void open(OpenContext context) {
      before = Pass.processorTime();
    }

    @Override
    public boolean filter(T match) {
      Ticks.pass.matches.increment();
      return false;
    }

    @Override
    public void close() {
      Ticks.pass.end.accumulateAndGet(System.nanoTime(), Math::max);
      Ticks.pass.afterShuffle.add(Pass.processorTime() - before);
    }
  }

  private Stream<AccessExecutionVertex> tasksOf(JobID job) throws Exception {
    return cluster.getExecutionGraph(job).get().getAllVertices().values().stream().flatMap(
        vertex -> Arrays.stream(vertex.getTaskVertices()));
  }

  /** A pass for the `state` takes a savepoint after its last event. */
  @SuppressWarnings("deprecation") // of the source
  private void run(String purpose, String side, String statement, int parallelism, int events)
      throws Exception {
    Pass pass = new Pass(events, parallelism, purpose.equals("state"));
    Ticks.pass = pass;
    StreamExecutionEnvironment environment =
        new StreamExecutionEnvironment(Configuration.fromMap(Map.of("pipeline.object-reuse", "true",
            "pipeline.generic-types", "false", "parallelism.default", "" + parallelism)));
    DataStream<Tick> ticks = environment.addSource(new Ticks(), Types.POJO(Tick.class));
    (side.equals("semcep") ? withSemcep(ticks, statement) : withFlinkCep(ticks, statement))
        .filter(new Count<>());

    System.gc();
    JobID job = cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID();
    while (!cluster.getJobStatus(job).get().isGloballyTerminalState()
        && tasksOf(job).filter(task -> task.getExecutionState() == ExecutionState.RUNNING).count()
            < 2L * parallelism) {
      Thread.sleep(10);
    }
    long start = System.nanoTime();
    pass.mayStart.countDown();
    long state = purpose.equals("state") ? savepointSize(job, pass) : 0;
    cluster.requestJobResult(job).get().toJobExecutionResult(Race.class.getClassLoader());
    long shuffled = tasksOf(job)
                        .mapToLong(task -> task.getCurrentExecutionAttempt().getIOMetrics().getNumBytesOut())
                        .sum();
    System.out.println(String.join(" ",
        Stream
            .of(purpose, side, statement, parallelism, events, pass.matches, pass.end.get() - start,
                pass.beforeShuffle, pass.afterShuffle, shuffled, state)
            .map(String::valueOf)
            .toList()));
  }

  private long savepointSize(JobID job, Pass pass) throws Exception {
    pass.sent.await();
    String saved =
        cluster.triggerSavepoint(job, folder.toUri().toString(), false, SavepointFormatType.CANONICAL).get();
    pass.mayEnd.countDown();
    try (Stream<Path> files = Files.list(Path.of(saved.replaceFirst("^file:", "")))) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  /** Arguments: the program, the market's folder, the number of events that both sides get, and of rounds. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of(arguments[1]);
    int shared = Integer.parseInt(arguments[2]);
    int rounds = Integer.parseInt(arguments[3]);
    int all = Ticks.load(folder.resolve("ticks.csv"));
    american = new HashSet<>(Files.readAllLines(folder.resolve("american.txt")));

    MiniCluster cluster = new MiniCluster(
        new MiniClusterConfiguration.Builder()
            .setConfiguration(Configuration.fromMap(Map.of("rest.bind-address", "127.0.0.1", "rest.bind-port",
                "0", "jobmanager.bind-host", "127.0.0.1", "taskmanager.bind-host", "127.0.0.1")))
            .setNumSlotsPerTaskManager(2)
            .build());
    cluster.start();
    try {
      Race race = new Race(cluster, Path.of(arguments[0]), folder);
      for (String statement : List.of("Known", "Any")) {
        race.run("state", "semcep", statement, 2, shared);
        race.run("state", "flink", statement, 2, shared); // these warm the JIT too
        race.run("warm", "semcep", statement, 1, all);
        for (int parallelism = 1; parallelism <= 2; parallelism++) {
          for (int round = 0; round < rounds; round++) {
            race.run("race", "flink", statement, parallelism, shared);
            race.run("race", "semcep", statement, parallelism, shared);
            race.run("long", "semcep", statement, parallelism, all);
          }
        }
      }
    } finally {
      cluster.closeAsync().get();
    }
  }
}
