package semcep.flink.job;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static semcep.flink.job.Market.assertSameMatches;
import static semcep.flink.job.Market.joined;
import static semcep.flink.job.Market.linesIn;
import static semcep.flink.job.Market.semcep;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import semcep.flink.SemcepException;

/** The shipped job on files, against `semcep run`. */
final class FilesTest {
  @TempDir Path folder;

  private List<String> compare(int parallelism, String... arguments) throws Exception {
    String output = Files.createTempDirectory(folder, "matches").toString();
    Cluster.run(parallelism, joined(arguments, "--output", output));
    List<String> expected = semcep("run", arguments);
    assertSameMatches(expected, linesIn(output));
    return expected;
  }

  private String write(String name, String text) throws Exception {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private String each() throws Exception {
    return write("each.cep",
        "STREAM s (time TIMESTAMP, symbol STRING, price INTEGER)\n"
            + "EVENT Each { MATCH s PARTITION BY symbol SELECT s.symbol AS symbol, s.price AS price }\n"
            + "EVENT Any { MATCH s SELECT s.price AS price }");
  }

  @ParameterizedTest
  @CsvSource({"1,--max-delay=200ms", "2,--max-delay=200ms", "4,--max-delay=200ms", "2,--param=large=70"})
  void matchesAreThoseOfARun(int parallelism, String option) throws Exception {
    List<String> matches = compare(parallelism, new Market(folder, 20_000).arguments(option));
    assertEquals(Set.of("Recovery", "Unanswered", "Climb", "Busy", "Reaction", "active"),
        matches.stream().map(Market::eventOf).collect(Collectors.toSet()));
  }

  @Test
  void windowsAreClosedOnlyIfAsked() throws Exception {
    String[] arguments = new Market(folder, 1000).arguments("--emit", "Unanswered");
    assertTrue(compare(4, joined(arguments, "--close-windows")).size() > compare(4, arguments).size());
  }

  @Test
  void aQueryRuns() throws Exception {
    compare(2, "tests/flink/query.cep", "--input", new Market(folder, 3000).path("ticks-*.csv"),
        "--max-delay", "1s");
  }

  @Test
  void tasksShareAStore() throws Exception {
    Market market = new Market(folder, 3000);
    semcep("kb", "load", market.path("store"), market.path("companies.ttl"));
    compare(4, Market.PROGRAM, "--emit", "Recovery", "--input", "ticks=" + market.path("ticks-*.csv"), "--kb",
        market.path("store"));
  }

  @Test
  void aHeartbeatOfAnotherPartitionPassesADeadline() throws Exception {
    String program = write("lone.cep",
        "STREAM s (time TIMESTAMP, symbol STRING)\n"
            + "EVENT Lone { MATCH s AS a SEQ NOT s AS b WITHIN 1s PARTITION BY symbol SELECT a.symbol AS symbol }");
    String events = write("s.jsonl",
        "{\"time\": \"2020-01-01T00:00:00Z\", \"symbol\": \"A\"}\n"
            + "{\"time\": \"2020-01-01T00:00:00.000000001Z\", \"symbol\": \"B\"}\n"
            + "{\"@time\": \"2020-01-01T00:00:01.000000001Z\"}\n");
    assertEquals(1, compare(4, program, "--input", events).size());
  }

  @Test
  void aShuffledCompressedFileIsSorted() throws Exception {
    List<String> rows = new ArrayList<>();
    for (int at = 0; at < 40_000; at++) {
      rows.add(Market.START + at / 3 + ",S" + at % 5 + "," + at);
    }
    Collections.shuffle(rows, new Random(1));
    Path file = folder.resolve("s.csv.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(("time,symbol,price\n" + String.join("\n", rows)).getBytes());
    }
    compare(2, each(), "--input", file.toString());
  }

  @Test
  void noEventIsLateBecauseItsFileWaited() throws Exception {
    for (int file = 0; file < 130; file++) {
      write("s-" + (1000 + file) + ".csv",
          "time,symbol,price\n" + (Market.START - file) + ",A,1\n" + (Market.START + file) + ",A," + file
              + "\n");
    }
    write("s-empty.csv", "");
    compare(1, each(), "--input", folder.resolve("s-*.csv").toString(), "--max-delay", "0s");
  }

  @Test
  void aBadRowFailsTheJobOrIsKeptOnce() throws Exception {
    String input =
        write("s.csv", "time,symbol,price\n1400000000,A,1\n1400000001,A,\"twelve\"\n1400000002,A,3\n");
    String[] arguments = {each(), "--input", input};
    String restarts = "-Drestart-strategy.type=exponential-delay";
    assertTrue(Cluster.failureOf(Cluster.job(2, joined(arguments, restarts, "--output", folder + "/none")))
                   .startsWith(input + ":3: price: 'twelve' is not a"));

    Cluster.run(2,
        joined(
            arguments, "--on-error", "skip", "--output", folder + "/out", "--rejects", folder + "/rejects"));
    assertSameMatches(
        semcep("run", joined(arguments, "--on-error", "skip", "--rejects", folder + "/expected")),
        linesIn(folder + "/out"));
    assertEquals(Files.readAllLines(folder.resolve("expected")), linesIn(folder + "/rejects"));
  }

  @Test
  void batchModeIsRefusedAlsoWhenFlinkChoosesIt() throws Exception {
    String[] arguments = {
        each(), "--input", write("s.csv", "time,symbol,price\n"), "-Dexecution.runtime-mode=AUTOMATIC"};
    assertTrue(Cluster.failureOf(Cluster.job(1, arguments)).contains("batch mode"));
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|',
      value = {"-Dexecution.runtime-mode=BATCH|batch mode", "--max-delay=soon|is no duration",
          "--speed=2|there is no option --speed", "--input=absent.csv|no file matches absent.csv",
          "--input=-|cannot be read", "--input=t=a.csv|no stream 't'", "--output|needs a value",
          "--param=x=1|x", "--idle=1s|an input that ends",
          "--output=kafka://127.0.0.1:9/a?colour=red|has no option 'colour'",
          "--checkpoint=state|execution.checkpointing", "-Dparallelism.default=200|pipeline.max-parallelism"})
  void
  wrongCallsAreRefusedOnTheClient(String option, String message) throws Exception {
    String[] arguments = {each(), "--input", write("s.csv", "time,symbol,price\n"), option};
    String found = assertThrows(SemcepException.class, () -> Cluster.job(1, arguments)).getMessage();
    assertTrue(found.contains(message), found);
  }
}
