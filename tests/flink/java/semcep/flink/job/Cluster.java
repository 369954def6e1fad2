package semcep.flink.job;

import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;
import semcep.flink.SemcepException;

/** The one MiniCluster of all tests, on loopback. */
final class Cluster {
  static final MiniCluster FLINK = start();

  private Cluster() {}

  private static MiniCluster start() {
    Configuration settings =
        settings("rest.bind-address=127.0.0.1", "rest.bind-port=0", "jobmanager.bind-host=127.0.0.1",
            "taskmanager.bind-host=127.0.0.1", "heartbeat.timeout=10min", "pekko.ask.timeout=10min");
    MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                                              .setConfiguration(settings)
                                              .setNumSlotsPerTaskManager(8)
                                              .build());
    try {
      cluster.start();
    } catch (Exception error) {
      throw new IllegalStateException(error);
    }
    return cluster;
  }

  static Configuration settings(String... pairs) {
    Configuration settings = new Configuration();
    for (String pair : pairs) {
      settings.setString(pair.split("=")[0], pair.split("=", 2)[1]);
    }
    return settings;
  }

  /** It fails rather than fall back on Kryo. */
  static StreamExecutionEnvironment environment(int parallelism, String... pairs) {
    Configuration settings = settings("pipeline.generic-types=false", "parallelism.default=" + parallelism);
    settings.addAll(settings(pairs));
    return new StreamExecutionEnvironment(settings);
  }

  static JobID submit(StreamExecutionEnvironment environment) throws Exception {
    JobGraph job = environment.getStreamGraph().getJobGraph();
    return FLINK.submitJob(job).get().getJobID();
  }

  static void awaitEnd(JobID job) throws Exception {
    FLINK.requestJobResult(job).get().toJobExecutionResult(Cluster.class.getClassLoader());
  }

  static void run(StreamExecutionEnvironment environment) throws Exception {
    awaitEnd(submit(environment));
  }

  /** Runs the shipped job. */
  static void run(int parallelism, String... arguments) throws Exception {
    run(job(parallelism, arguments));
  }

  static StreamExecutionEnvironment job(int parallelism, String... arguments) throws Exception {
    Call call = new Call(arguments);
    StreamExecutionEnvironment environment = environment(parallelism);
    environment.configure(call.settings);
    Run.addTo(environment, call);
    return environment;
  }

  /** The message with which a job fails. */
  static String failureOf(StreamExecutionEnvironment environment) {
    Throwable failure = assertThrows(JobExecutionException.class, () -> run(environment));
    return ExceptionUtils
        .findSerializedThrowable(failure, SemcepException.class, Cluster.class.getClassLoader())
        .orElseThrow(() -> new AssertionError(failure))
        .getMessage();
  }

  static AccessExecutionGraph graphOf(JobID job) throws Exception {
    return FLINK.getExecutionGraph(job).get();
  }

  static AccessExecutionJobVertex vertexOf(JobID job, String name) throws Exception {
    return graphOf(job)
        .getAllVertices()
        .values()
        .stream()
        .filter(vertex -> vertex.getName().contains(name))
        .findAny()
        .orElseThrow();
  }

  /** Waits while the job runs. */
  static void await(JobID job, Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (FLINK.getJobStatus(job).get().isGloballyTerminalState()) {
        awaitEnd(job);
        throw new AssertionError("the job has ended too soon");
      }
      Thread.sleep(20);
    }
  }

  /** Flink refuses a checkpoint until it has heard that all tasks run. */
  static void awaitTasks(JobID job) throws Exception {
    await(job, () -> {
      AccessExecutionGraph graph = graphOf(job);
      return !graph.getAllVertices().isEmpty()
          && graph.getAllVertices()
                 .values()
                 .stream()
                 .flatMap(vertex -> Arrays.stream(vertex.getTaskVertices()))
                 .allMatch(task
                     -> task.getExecutionState() == ExecutionState.RUNNING
                         || task.getExecutionState() == ExecutionState.FINISHED);
    });
  }
}
