package semcep.flink.job;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static semcep.flink.job.Market.assertSameMatches;
import static semcep.flink.job.Market.joined;
import static semcep.flink.job.Market.linesIn;
import static semcep.flink.job.Market.semcep;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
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

  private static boolean hasClimb(Path file) {
    return assertDoesNotThrow(() -> Files.readString(file)).contains("\"Climb\"");
  }

  @ParameterizedTest
  @CsvSource({"1,--max-delay=200ms", "2,--max-delay=200ms", "4,--max-delay=200ms", "2,--param=large=70"})
  void matchesAreThoseOfARun(int parallelism, String option) throws Exception {
    String[] arguments = new Market(folder, 20_000).arguments(option);
    JobID job = Cluster.submit(Cluster.job(parallelism, joined(arguments, "--output", folder + "/out")));
    Cluster.awaitEnd(job);
    List<String> matches = semcep("run", arguments);
    assertSameMatches(matches, linesIn(folder + "/out"));
    assertEquals(parallelism, Cluster.vertexOf(job, "files of ticks").getParallelism());
    assertEquals(parallelism, Cluster.vertexOf(job, "detect by symbol").getParallelism());
    assertEquals(1, Cluster.vertexOf(job, "detect whole").getParallelism());
    // Each task writes a file of its own.
    try (Stream<Path> files = Files.list(folder.resolve("out"))) {
      assertEquals(parallelism, files.filter(FilesTest::hasClimb).count());
    }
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
    Path file = Files.write(folder.resolve("s.csv.gz"), Texts.gzip(Texts.HEADER + String.join("\n", rows)));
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

    compareSkipping(arguments);
  }

  /** The rejects must be the same too. */
  private void compareSkipping(String... arguments) throws Exception {
    String[] skipping = joined(arguments, "--on-error", "skip", "--max-delay", "1s");
    Cluster.run(2, joined(skipping, "--output", folder + "/out", "--rejects", folder + "/rejects"));
    assertSameMatches(
        semcep("run", joined(skipping, "--rejects", folder + "/expected")), linesIn(folder + "/out"));
    assertEquals(Files.readAllLines(folder.resolve("expected")).stream().sorted().toList(),
        linesIn(folder + "/rejects").stream().sorted().toList());
  }

  @ParameterizedTest
  @MethodSource("semcep.flink.job.Texts#untidy")
  void anUntidyFileIsReadAsInARun(byte[] text) throws Exception {
    compareSkipping(each(), "--input", Files.write(folder.resolve("events"), text).toString());
  }

  @Test
  void aBadOrLateGraphHarmsNoOther() throws Exception {
    String graph = "<urn:g> <urn:at> \"2020-01-01T00:00:0%dZ\" . <urn:g> { <urn:a> <urn:n> %s }\n";
    String graphs =
        graph.formatted(5, "1") + graph.formatted(6, "") + graph.formatted(0, "3") + graph.formatted(7, "4");
    compareSkipping(
        write("n.cep", "STREAM s RDF TIME <urn:at> EVENT N { MATCH s { ?a <urn:n> ?n } SELECT ?n }"),
        "--input", write("s.trig", graphs));
  }

  @Test
  void aFileThatCannotBeReadIsNotSkipped() throws Exception {
    byte[] gzip = Texts.gzip(Texts.HEADER + Texts.ROWS);
    byte[] zstd = Texts.zstd(Texts.HEADER + Texts.ROWS);
    Map<String, byte[]> files = Map.of("there is no column 'time'", ("a,b,c\n" + Texts.ROWS).getBytes(UTF_8),
        "no record has any", "{\"a\": 1}".getBytes(UTF_8), "UTF-16", Texts.HEADER.getBytes(UTF_16),
        "xz and zip", "PK\3\4".getBytes(UTF_8), "cut short", Arrays.copyOf(gzip, gzip.length - 4),
        "Truncated", Arrays.copyOf(zstd, zstd.length - 4));
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      String input = Files.write(folder.resolve("events"), file.getValue()).toString();
      String found = Cluster.failureOf(
          Cluster.job(1, each(), "--input", input, "--on-error", "skip", "--output", folder + "/out"));
      assertTrue(found.contains(input) && found.contains(file.getKey()), found);
    }
  }

  @Test
  void patternsAndFoldersReachBelow() throws Exception {
    for (String name : List.of("a/_x.csv", "a/y.csv", "b/y.csv", "b/.z.csv", "c.csv", "_temporary/y.csv")) {
      Files.createDirectories(folder.resolve(name).getParent());
      write(name, "");
    }
    Function<String, List<String>> found = location
        -> FileNames.of(List.of(folder + location))
               .stream()
               .map(file -> file.replace("file:" + folder, ""))
               .toList();
    assertEquals(List.of("/a/_x.csv", "/a/y.csv", "/b/y.csv"), found.apply("/?/*.csv"));
    assertEquals(List.of("/a/y.csv", "/b/y.csv", "/c.csv"), found.apply(""));
  }

  @Test
  void rulesThatChangeAStoreAreRefused() throws Exception {
    String program = write("writer.cep",
        "STREAM s (time TIMESTAMP, symbol STRING) RULES CLOCK 1s { add(triple(<urn:a>, <urn:b>, S)) :- s(S). }");
    String found = assertThrows(SemcepException.class,
        () -> Cluster.job(1, program, "--input", write("s.csv", ""), "--kb", folder.toString()))
                       .getMessage();
    assertTrue(found.contains("cannot change a store"), found);
  }

  @Test
  void sizesAreSpelledAsInARun() throws Exception {
    String program =
        write("pair.cep", "STREAM s (time TIMESTAMP) EVENT Pair { MATCH s AS a SEQ s AS b WITHIN 1h }");
    String found = Cluster.failureOf(Cluster.job(1, program, "--input",
        write("s.csv", Texts.HEADER + Texts.ROWS), "--max-memory", "0.01KiB", "--output", folder + "/out"));
    assertTrue(found.contains("the 10 bytes"), found);
  }

  @Test
  void batchModeIsRefusedAlsoWhenFlinkChoosesIt() throws Exception {
    String[] arguments = {
        each(), "--input", write("s.csv", "time,symbol,price\n"), "-Dexecution.runtime-mode=AUTOMATIC"};
    assertTrue(Cluster.failureOf(Cluster.job(1, arguments)).contains("batch mode"));
  }

  @Test
  void rejectsAreNotMixedWithMatches() throws Exception {
    String[] arguments = {
        each(), "--input", write("s.csv", ""), "--output", folder + "/a", "--rejects", folder + "/a/"};
    assertTrue(assertThrows(SemcepException.class, () -> Cluster.job(1, arguments))
                   .getMessage()
                   .contains("same folder"));
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|',
      value = {"-Dexecution.runtime-mode=BATCH|batch mode", "--max-delay=soon|is no duration",
          "--speed=2|there is no option --speed", "--input=absent.csv|no file matches absent.csv",
          "--input=-|cannot be read", "--input=t=a.csv|no stream 't'", "--output|needs a value",
          "--param=x=1|x", "--idle=1s|an input that ends",
          "--output=kafka://127.0.0.1:9/a?colour=red|has no option 'colour'",
          "--output=matches.csv|names a file", "--rejects=README.md|names a file",
          "--max-memory=0|is no size", "-p|parallelism.default", "--param=x=\uFFFD|LC_ALL",
          "--checkpoint=state|execution.checkpointing", "-Dparallelism.default=200|pipeline.max-parallelism"})
  void
  wrongCallsAreRefusedOnTheClient(String option, String message) throws Exception {
    String[] arguments = {each(), "--input", write("s.csv", "time,symbol,price\n"), option};
    String found = assertThrows(SemcepException.class, () -> Cluster.job(1, arguments)).getMessage();
    assertTrue(found.contains(message), found);
  }
}
