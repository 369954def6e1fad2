package semcep.flink.job;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static semcep.flink.job.Market.linesIn;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import semcep.flink.Match;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Topology;
import semcep.flink.runtime.Transcript;

/** Failures and savepoints in the middle of the input, with an exactly-once sink. */
final class RecoveryTest {
  private static final int SECONDS = 100; // of the market
  private static final AtomicInteger MATCHES_UNTIL_FAILURE = new AtomicInteger();

  @TempDir Path folder;
  private Market market;

  @BeforeEach
  void writeMarket() throws Exception {
    market = new Market(folder, SECONDS * 100);
    MATCHES_UNTIL_FAILURE.set(-1);
  }

  private static Match passOrFail(Match match) {
    if (MATCHES_UNTIL_FAILURE.decrementAndGet() == 0) {
      throw new IllegalStateException("the failure that the test has asked for");
    }
    return match;
  }

  /** The shipped job with small pieces, a gate and a trap. Only the test starts checkpoints. */
  private JobID start(int parallelism, String output, String... settings) throws Exception {
    StreamExecutionEnvironment environment = Cluster.environment(parallelism,
        Market.joined(settings, "execution.checkpointing.interval=1000h",
            "execution.checkpointing.min-pause=0s", "execution.checkpointing.dir=" + folder.toUri(),
            "restart-strategy.type=fixed-delay", "restart-strategy.fixed-delay.attempts=1",
            "restart-strategy.fixed-delay.delay=0s"));
    Call call = new Call(market.arguments("--max-delay", "200ms", "--output", market.path(output)));
    Layout layout = new Layout(call.options);
    List<Topology.Input<?>> inputs = new ArrayList<>();
    for (Layout.Stream stream : layout.streams()) {
      Gated files = new Gated(
          new FileEvents(layout.options(), stream, FileNames.of(stream.locations()), call.maxDelay, 1000));
      DataStream<Transcript> events = environment
                                          .fromSource(files, WatermarkStrategy.noWatermarks(), stream.name(),
                                              Types.POJO(Transcript.class))
                                          .uid(stream.name());
      inputs.add(Topology.Input.of(stream.name(), stream, events, false));
    }
    Outputs outputs = new Outputs(call, false, true);
    new Topology("test", layout, inputs)
        .matches()
        .forEach((branch, matches)
                     -> outputs.write(branch,
                         matches.map(RecoveryTest::passOrFail).setParallelism(matches.getParallelism())));
    return Cluster.submit(environment);
  }

  private static void readUpTo(int second) {
    Gated.readUpTo(second < SECONDS ? Times.toNanos(Market.START + second * 1000) : Long.MAX_VALUE,
        Market.TICK_FILES + 1);
  }

  private static void awaitGate(JobID job) throws Exception {
    Cluster.await(job, () -> Gated.UNFINISHED.get() == 0);
    Cluster.awaitTasks(job);
  }

  @ParameterizedTest
  @CsvSource({"1,state.backend.type=hashmap", "4,state.backend.type=rocksdb",
      "2,execution.checkpointing.unaligned.enabled=true"})
  void
  aTaskFails(int parallelism, String setting) throws Exception {
    readUpTo(40);
    JobID job = start(parallelism, "out", setting);
    awaitGate(job);
    // Flink declines one that meets a task as it starts or ends.
    Cluster.await(
        job, () -> Cluster.FLINK.triggerCheckpoint(job).handle((path, error) -> error == null).get());
    Cluster.await(job, () -> !linesIn(market.path("out")).isEmpty());

    MATCHES_UNTIL_FAILURE.set(100);
    readUpTo(SECONDS);
    Cluster.awaitEnd(job);

    assertTrue(MATCHES_UNTIL_FAILURE.get() <= 0);
    CheckpointStatsSnapshot stats = Cluster.graphOf(job).getCheckpointStatsSnapshot();
    assertEquals(1, stats.getCounts().getNumberOfRestoredCheckpoints());
    CompletedCheckpointStats restored = (CompletedCheckpointStats) stats.getHistory().getCheckpointById(
        stats.getLatestRestoredCheckpoint().getCheckpointId());
    AccessExecutionJobVertex detect = Cluster.vertexOf(job, "detect by symbol");
    assertTrue(restored.getTaskStateStats(detect.getJobVertexId()).getStateSize() > 5000);
    assertEquals(0, restored.getTaskStateStats(detect.getJobVertexId()).getPersistedDataStats());
    Market.assertSameInAnyOrder(Market.semcep("run", market.arguments()), linesIn(market.path("out")));
  }

  @Test
  void savepointsAreRescaledUpAndDown() throws Exception {
    List<String> found = List.of();
    List<String> settings = List.of();
    int second = 0;
    for (int parallelism : List.of(1, 4, 3, 2)) {
      second += SECONDS / 4;
      readUpTo(second);
      String backend = "state.backend.type=" + (parallelism == 3 ? "rocksdb" : "hashmap");
      JobID job = start(parallelism, "out", Market.joined(settings.toArray(String[] ::new), backend));
      if (second < SECONDS) {
        awaitGate(job);
        settings = List.of("execution.state-recovery.path="
            + Cluster.FLINK
                  .stopWithSavepoint(job, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
                  .get());
      }
      Cluster.awaitEnd(job);
      assertEquals(parallelism, Cluster.vertexOf(job, "detect by symbol").getParallelism());
      int before = found.size();
      found = linesIn(market.path("out"));
      assertTrue(found.size() > before);
    }
    Market.assertSameInAnyOrder(Market.semcep("run", market.arguments()), found);
  }
}
