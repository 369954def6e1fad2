package semcep.flink.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded ticks and news in files, and what `semcep run` makes of them. */
final class Market {
  static final String PROGRAM = "tests/flink/market.cep";
  static final int TICK_FILES = 4;
  static final long START = 1_400_000_000_000L;
  static final String HEADER = "venue,time,symbol,price,volume"; // not the order of the declaration
  private static final Pattern PARTITION = Pattern.compile("\"(symbol|venue)\":\"[^\"]*\"");

  final Path folder;
  final List<List<String>> ticks = new ArrayList<>(); // for each file
  final List<String> news = new ArrayList<>();

  /** Times are up to 200 ms out of order, and ten ticks share each. */
  Market(Path folder, int count) throws IOException {
    this.folder = folder;
    Random chance = new Random(7);
    Stream.generate(ArrayList<String>::new).limit(TICK_FILES).forEach(ticks::add);
    for (int at = 0; at < count; at++) {
      long time = START + 100 * (at / 10 + chance.nextInt(3));
      String venue = List.of("NYSE", "Zürich", "\"A, \"\"B\"\"\nC\"").get(chance.nextInt(3));
      ticks.get(chance.nextInt(TICK_FILES))
          .add(venue + "," + time + ",S" + chance.nextInt(23) + "," + chance.nextInt(400) / 4.0 + ","
              + chance.nextInt(100));
      if (at % 15 == 0) {
        news.add("{\"time\": " + time + ", \"symbol\": \"S" + chance.nextInt(30) + "\", \"headline\": \"📈 "
            + at + "\"}");
      }
    }
    for (int file = 0; file < TICK_FILES; file++) {
      Files.writeString(folder.resolve("ticks-" + file + ".csv"),
          HEADER + "\n" + String.join("\n", ticks.get(file)) + "\n");
    }
    Files.write(folder.resolve("news.jsonl"), news);
    StringBuilder companies = new StringBuilder("@prefix : <http://example.org/> .\n");
    for (int company = 0; company < 23; company += 2) {
      companies.append(
          ":c" + company + " :symbol \"S" + company + "\" ; :sector :sector" + company % 3 + " .\n");
    }
    Files.writeString(folder.resolve("companies.ttl"), companies);
  }

  String path(String name) {
    return folder.resolve(name).toString();
  }

  /** For the job and for `semcep run` alike. */
  String[] arguments(String... more) {
    return joined(new String[] {PROGRAM, "--input", "ticks=" + path("ticks-*.csv"), "--input",
                      "news=" + path("news.jsonl"), "--kb", path("companies.ttl")},
        more);
  }

  static String[] joined(String[] first, String... more) {
    return Stream.concat(Stream.of(first), Stream.of(more)).toArray(String[] ::new);
  }

  static List<String> semcep(String command, String... arguments) throws Exception {
    String program = System.getProperty("semcep.program");
    Process process = new ProcessBuilder(joined(new String[] {program, command}, arguments)).start();
    List<String> lines = new String(process.getInputStream().readAllBytes(), UTF_8).lines().toList();
    String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), errors);
    return lines;
  }

  /** The committed files of a folder; those of one subtask in the order in which it wrote them. */
  static List<String> linesIn(String folder) throws IOException {
    List<String> lines = new ArrayList<>();
    if (!Files.exists(Path.of(folder))) {
      return lines;
    }
    try (Stream<Path> files = Files.list(Path.of(folder))) {
      for (Path file :
          files.filter(each -> each.getFileName().toString().startsWith("part-")).sorted().toList()) {
        lines.addAll(Files.readAllLines(file));
      }
    }
    return lines;
  }

  static void assertSameInAnyOrder(List<String> expected, List<String> found) {
    assertSame(expected.stream().sorted().toList(), found.stream().sorted().toList());
  }

  /** The matches of each statement and partition must also come in the same order. */
  static void assertSameMatches(List<String> expected, List<String> found) {
    assertSame(byPartition(expected), byPartition(found));
  }

  private static void assertSame(List<String> expected, List<String> found) {
    assertFalse(expected.isEmpty());
    for (int at = 0; at < Math.min(expected.size(), found.size()); at++) {
      assertEquals(
          expected.get(at), found.get(at), "line " + at + " of " + expected.size() + " and " + found.size());
    }
    assertEquals(expected.size(), found.size());
  }

  static String eventOf(String match) {
    return match.split("\"")[3];
  }

  private static List<String> byPartition(List<String> matches) {
    Map<String, List<String>> groups = matches.stream().collect(Collectors.groupingBy(match -> {
      Matcher partition = PARTITION.matcher(match);
      return eventOf(match) + (partition.find() ? partition.group() : "");
    }, TreeMap::new, Collectors.toList()));
    return groups.values().stream().flatMap(List::stream).toList();
  }
}
