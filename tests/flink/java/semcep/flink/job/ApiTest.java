package semcep.flink.job;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.Serializable;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.types.RowUtils;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import semcep.flink.Detection;
import semcep.flink.Match;
import semcep.flink.Semcep;
import semcep.flink.SemcepException;
import semcep.flink.runtime.Native;
import semcep.flink.runtime.Times;

/** Programs over a user's own streams. */
public final class ApiTest {
  private static final String PROGRAM = "tests/flink/format-1/program.cep";
  private static final String EACH = "STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE) "
      + "EVENT Each { MATCH ticks AS t PARTITION BY symbol SELECT t.price AS price }";
  private static final List<String> FOUND = Collections.synchronizedList(new ArrayList<>());
  private static final List<String> REJECTED = Collections.synchronizedList(new ArrayList<>());

  @TempDir Path folder;

  /** An event of the user's. */
  public record Tick(long time, String symbol, double price, long number) implements Serializable {}

  ApiTest() {}

  @BeforeEach
  void forget() {
    FOUND.clear();
    REJECTED.clear();
    Shelf.WAITING.set(0);
  }

  private static final class Gather extends ProcessFunction<Match, Integer> {
    private static final long serialVersionUID = 1;

    @Override
    public void processElement(Match match, Context context, Collector<Integer> out) {
      assertEquals(Market.eventOf(match.json()), match.event());
      assertEquals(Instant.parse(match.json().split("\"")[7]), Instant.EPOCH.plusNanos(match.epochNanos()));
      assertEquals(Times.toMillis(match.epochNanos()), context.timestamp());
      assertTrue(context.timestamp() > context.timerService().currentWatermark(), match.json());
      FOUND.add(match.json());
    }
  }

  private static void gather(Detection detection) {
    detection.matches().process(new Gather());
    detection.rejects().map(reject -> REJECTED.add(reject.toString()));
  }

  @SuppressWarnings("deprecation") // of the source
  private static Semcep reading(
      Semcep program, StreamExecutionEnvironment environment, List<?> items, boolean waits) {
    DataStream<Tick> ticks = environment.addSource(new Shelf<>(items, waits), Types.POJO(Tick.class));
    return program.input("ticks", ticks,
        (tick, out) -> out.epochMillis(tick.time()).add(tick.symbol()).add(tick.price()).rank(tick.number()));
  }

  /**
   * Three ticks share each time, and the watermarks are as high as they may be. The savepoint rests on
   * these.
   */
  private static List<Object> ticksAndWatermarks() {
    Random chance = new Random(5);
    List<Object> items = new ArrayList<>();
    for (int number = 0; number < 1200; number++) {
      long time = Market.START + number / 3;
      if (number % 7 == 0) {
        items.add(time - 1);
      }
      items.add(new Tick(time, "Ü" + chance.nextInt(9), chance.nextInt(100), number));
    }
    return items;
  }

  private List<String> expected(List<Object> items) throws Exception {
    Stream<String> rows = items.stream()
                              .filter(Tick.class ::isInstance)
                              .map(Tick.class ::cast)
                              .map(tick -> tick.time() + "," + tick.symbol() + "," + tick.price());
    Path file = Files.write(
        folder.resolve("ticks.csv"), Stream.concat(Stream.of("time,symbol,price"), rows).toList());
    return Market.semcep("run", PROGRAM, "--input", file.toString());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 4})
  void matchesAreThoseOfARunAndNeverLate(int parallelism) throws Exception {
    StreamExecutionEnvironment environment = Cluster.environment(parallelism);
    gather(
        reading(Semcep.fromFile(Path.of(PROGRAM)), environment, ticksAndWatermarks(), false).detect("test"));
    Cluster.run(environment);
    Market.assertSameInAnyOrder(expected(ticksAndWatermarks()), FOUND);
  }

  /** With $SEMCEP_WRITE_SAVEPOINT, it also leaves one of today's format in that folder. */
  @Test
  void theSavepointOfFormat1Opens() throws Exception {
    List<Object> items = ticksAndWatermarks();
    StreamExecutionEnvironment first = Cluster.environment(2);
    gather(reading(Semcep.fromFile(Path.of(PROGRAM)), first, items.subList(0, 700), true).detect("test"));
    JobID job = Cluster.submit(first);
    Cluster.await(job, () -> Shelf.WAITING.get() == 2);
    Cluster.awaitTasks(job);
    Path target = Path.of(System.getenv().getOrDefault("SEMCEP_WRITE_SAVEPOINT", folder.toString()));
    Cluster.FLINK.stopWithSavepoint(job, target.toUri().toString(), false, SavepointFormatType.CANONICAL)
        .get();
    Cluster.awaitEnd(job);

    StreamExecutionEnvironment second =
        Cluster.environment(3, "execution.state-recovery.path=" + Path.of("tests/flink/format-1").toUri());
    gather(reading(Semcep.fromFile(Path.of(PROGRAM)), second, items.subList(700, items.size()), false)
               .detect("test"));
    Cluster.run(second);
    Market.assertSameInAnyOrder(expected(items), FOUND);
  }

  @Test
  void rowsAreReadByName() throws Exception {
    StreamExecutionEnvironment environment = Cluster.environment(1);
    Instant time = Instant.parse("2020-01-01T00:00:00.000000001Z");
    DataStream<Row> rows = environment.fromData(
        Types.ROW_NAMED(
            new String[] {"unused", "Time", "text", "count", "exact", "ratio", "flag", "link", "due"},
            Types.INT, Types.INSTANT, Types.STRING, Types.INT, Types.BIG_DEC, Types.FLOAT, Types.BOOLEAN,
            Types.STRING, Types.INSTANT),
        Row.of(0, time, "📈", 3, new BigDecimal("1.25"), 0.1f, true, URI.create("urn:a").toString(),
            time.plusSeconds(1)),
        Row.of(0, null, "", 1, null, null, null, null, null),
        Row.of(0, time, null, null, new BigDecimal("1E+3"), null, false, null, null),
        Row.of(0, time, null, null, null, null, null, "no iri", null));
    String program =
        "STREAM s (text STRING, time TIMESTAMP, count INTEGER, twice INTEGER = 2 * count, exact DECIMAL, ratio DOUBLE,\n"
        + "          flag BOOLEAN, link IRI, due TIMESTAMP)\n"
        + "EVENT Each { MATCH s }";
    gather(Semcep.fromText(program).input("s", rows).skipRejects().detect("test"));
    Cluster.run(environment);

    Path file = Files.writeString(folder.resolve("s.csv"),
        "time,text,count,exact,ratio,flag,link,due\n" + time + ",📈,3,1.25,0.1,true,urn:a,"
            + time.plusSeconds(1) + "\n" + time + ",,,1000,,false,,\n");
    assertEquals(Market.semcep("run", Files.writeString(folder.resolve("p.cep"), program).toString(),
                     "--input", file.toString()),
        FOUND);
    assertEquals(2, REJECTED.size(), REJECTED.toString());
    assertEquals("s: time: the event has no time", REJECTED.get(0));
    assertTrue(REJECTED.get(1).contains("link"), REJECTED.get(1));
  }

  /** The rows of a table know their fields, and their type does not. */
  @Test
  void rowsThatNameTheirOwnFieldsAreReadIgnoringCase() throws Exception {
    StreamExecutionEnvironment environment =
        Cluster.environment(1, "pipeline.generic-types=true", "pipeline.object-reuse=true");
    gather(Semcep.fromText(EACH)
               .input("ticks", tableRow(environment, "TIME", "Symbol", "PRICE"))
               .detect("test"));
    Cluster.run(environment);
    assertEquals(List.of("7}"), FOUND.stream().map(match -> match.split("\"price\":")[1]).toList());

    gather(
        Semcep.fromText(EACH).input("ticks", tableRow(environment, "time", "symbol", "cost")).detect("test"));
    assertTrue(Cluster.failureOf(environment).contains("have no field 'price'"));
  }

  private static DataStream<Row> tableRow(StreamExecutionEnvironment environment, String... names) {
    LinkedHashMap<String, Integer> positions = new LinkedHashMap<>();
    List.of(names).forEach(name -> positions.put(name, positions.size()));
    return environment.fromData(7L).map(price
        -> RowUtils.createRowWithNamedPositions(RowKind.INSERT, new Object[] {1L, "A", price}, positions),
        Types.GENERIC(Row.class));
  }

  @Test
  void aLateEventFailsTheJobOrIsSetAside() throws Exception {
    List<Object> items =
        List.of(new Tick(10, "A", 1, 0), 10L, new Tick(10, "A", 2, 1), new Tick(11, "A", 3, 2));
    StreamExecutionEnvironment skipping = Cluster.environment(2);
    gather(reading(Semcep.fromText(EACH), skipping, items, false).skipRejects().detect("test"));
    Cluster.run(skipping);
    assertEquals(List.of("1}", "3}"), FOUND.stream().map(match -> match.split("\"price\":")[1]).toList());
    assertEquals(1, REJECTED.size());

    StreamExecutionEnvironment stopping = Cluster.environment(2);
    gather(reading(Semcep.fromText(EACH), stopping, items, false).detect("test"));
    assertEquals(REJECTED.get(0), Cluster.failureOf(stopping));
  }

  @Test
  void anEarlyWatermarkStartsNeitherRulesNorClocks() throws Exception {
    String program = "STREAM ticks (time TIMESTAMP, symbol STRING, price DOUBLE) STREAM seconds EVERY 1s\n"
        + "EVENT Second { MATCH seconds } RULES CLOCK 1s { quiet :- not ticks(\"B\", _). #show quiet/0. }";
    List<Object> items = List.of(0L, 4_999L, new Tick(7_500, "A", 1, 0), 7_999L, new Tick(9_000, "B", 1, 1));
    StreamExecutionEnvironment environment = Cluster.environment(1);
    gather(reading(Semcep.fromText(program), environment, items, false).detect("test"));
    Cluster.run(environment);
    assertEquals(List.of("Second 08", "Second 09", "quiet 08", "quiet 09"),
        FOUND.stream()
            .map(match -> Market.eventOf(match) + " " + match.split("\"")[7].substring(17, 19))
            .sorted()
            .toList());
  }

  @Test
  void flinksTimestampsServeAStreamWithNoTime() throws Exception {
    StreamExecutionEnvironment environment = Cluster.environment(1);
    DataStream<Long> numbers =
        environment.fromData(2003L, 1002L, 1001L, 1004L)
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Long>noWatermarks().withTimestampAssigner((number, old) -> number / 1000));
    gather(Semcep.fromText("STREAM s (n INTEGER) EVENT Each { MATCH s SELECT s.n AS n }")
               .input("s", numbers, (number, out) -> out.add(number))
               .detect("test"));
    Cluster.run(environment);
    assertEquals(List.of("1002}", "1001}", "1004}", "2003}"),
        FOUND.stream().map(match -> match.split("\"n\":")[1]).toList());
  }

  @Test
  @SuppressWarnings("deprecation") // of the source
  void anIdleInputBesideOneThatHasEndedClosesNothing() {
    StreamExecutionEnvironment environment = Cluster.environment(1);
    DataStream<Long> dozing = environment.addSource(new Dozing(), Types.LONG);
    String program =
        "STREAM a (time TIMESTAMP) STREAM b (time TIMESTAMP) EVENT Lone { MATCH a SEQ NOT b WITHIN 1s }";
    gather(Semcep.fromText(program)
               .closeWindows()
               .input("a", environment.fromData(1L), (time, out) -> out.epochMillis(time))
               .input("b", dozing, (time, out) -> out.epochMillis(time))
               .detect("test"));
    assertTrue(Cluster.failureOf(environment).contains("after the last watermark"));
    assertEquals(List.of(), FOUND);
  }

  @SuppressWarnings("deprecation")
  private static final class Dozing implements SourceFunction<Long> {
    private static final long serialVersionUID = 1;

    private volatile boolean isCancelled;

    @Override
    public void run(SourceContext<Long> context) throws InterruptedException {
      while (!isCancelled) {
        context.collect(5000L);
        context.markAsTemporarilyIdle();
        Thread.sleep(20);
      }
    }

    @Override
    public void cancel() {
      isCancelled = true;
    }
  }

  @Test
  void mistakesAreNamed() {
    StreamExecutionEnvironment environment = Cluster.environment(1);
    DataStream<Row> rows =
        environment.fromData(Types.ROW_NAMED(new String[] {"time"}, Types.LONG), Row.of(1L));
    assertRefused(Semcep.fromText(EACH), "the stream 'ticks' has no input");
    assertRefused(Semcep.fromText(EACH).input("tiks", rows), "its streams are ticks");
    assertRefused(Semcep.fromText(EACH).input("ticks", rows), "have no field 'symbol'");
    assertRefused(Semcep.fromText(EACH.replace("t.price", "t.prize")), "did you mean 'price'");
    assertThrows(NullPointerException.class, () -> Semcep.fromText(EACH).param("symbol", null));

    gather(Semcep.fromText(EACH).input("ticks", rows, (row, out) -> out.epochMillis(1)).detect("test"));
    assertTrue(Cluster.failureOf(environment).contains("wrote 1 values, not 3"));
  }

  private static void assertRefused(Semcep program, String message) {
    String found = assertThrows(SemcepException.class, () -> program.detect("test")).getMessage();
    assertTrue(found.contains(message), found);
  }

  @Test
  void theDeepestProgramFitsATasksStack() throws Exception {
    String deep = EACH.replace("AS t",
        "AS t { FILTER "
            + "(".repeat(195) + "t.price"
            + " + 1".repeat(490) + " > 0"
            + ")".repeat(195) + " }");
    StreamExecutionEnvironment environment = Cluster.environment(1);
    gather(
        reading(Semcep.fromText(deep), environment, List.of(new Tick(10, "A", 1, 0)), false).detect("test"));
    Cluster.run(environment);
    assertEquals(1, FOUND.size());
  }

  @Test
  void classLoadersShareOneEngine() throws Exception {
    assertEquals(1_000_000, Native.duration("1ms"));
    URL[] binding = {Native.class.getProtectionDomain().getCodeSource().getLocation()};
    for (int job = 0; job < 2; job++) {
      try (URLClassLoader loader = new URLClassLoader(binding, null)) {
        assertEquals(2_000_000L,
            loader.loadClass(Native.class.getName()).getMethod("duration", String.class).invoke(null, "2ms"));
      }
    }
    List<String> files = Files.readAllLines(Path.of("/proc/self/maps"))
                             .stream()
                             .filter(line -> line.contains("libsemcep_jni_engine.so"))
                             .map(line -> line.split(" +")[4])
                             .distinct()
                             .toList();
    assertEquals(1, files.size());
  }
}
