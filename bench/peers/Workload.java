package peers;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;

/** What a peer is asked to run: a program of bench/workloads, by its name, and its data. */
record Workload(String name, int rounds, Path input, Map<String, Company> companies, Duration tradesWindow) {
  private static final Duration WARM_UP = Duration.ofSeconds(3);

  static Workload from(String[] arguments) throws IOException {
    if (arguments.length != 4 || !List.of("star", "seq", "chain", "trades").contains(arguments[0])) {
      System.err.println("arguments: star|seq|chain ROUNDS TICKS.csv COMPANIES.tsv");
      System.err.println("       or: trades ROUNDS TRADES.csv MILLISECONDS");
      System.exit(2);
    }
    int rounds = Integer.parseInt(arguments[1]);
    Path input = Path.of(arguments[2]);
    return arguments[0].equals("trades")
        ? new Workload("trades", rounds, input, null, Duration.ofMillis(Long.parseLong(arguments[3])))
        : new Workload(arguments[0], rounds, input, Company.bySymbol(Path.of(arguments[3])), null);
  }

  /** A millisecond more than the program's, since both peers exclude a window's bound. */
  Duration window() {
    Duration inclusive =
        switch (name) {
          case "seq" -> Duration.ofMillis(100);
          case "chain" -> Duration.ofMillis(50);
          case "trades" -> tradesWindow;
          default -> Duration.ZERO;
        };
    return inclusive.plusMillis(1);
  }

  void read(Consumer<Event> consumer) throws IOException {
    boolean trades = name.equals("trades");
    try (BufferedReader rows = Files.newBufferedReader(input)) {
      rows.readLine();
      for (String row = rows.readLine(); row != null; row = rows.readLine()) {
        consumer.accept(trades ? Event.trade(row) : Event.tick(row));
      }
    }
  }

  /** Texts are interned, as they are in semcep's memory. */
  Event[] load() throws IOException {
    List<Event> events = new ArrayList<>();
    read(
        event -> {
          event.symbol = event.symbol.intern();
          event.side = event.side == null ? null : event.side.intern();
          events.add(event);
        });
    return events.toArray(Event[]::new);
  }

  /** The one look-up that an event costs. */
  Event enriched(Event event) {
    if (companies != null) {
      event.company = companies.get(event.symbol);
    }
    return event;
  }

  record Pass(long events, long matches, long nanoseconds) {}

  /** Warms the JIT with whole passes, then prints a line for each round. */
  void measure(String source, Callable<Pass> passes) throws Exception {
    long warm = System.nanoTime() + WARM_UP.toNanos();
    do {
      passes.call();
    } while (System.nanoTime() < warm);
    for (int round = 0; round < rounds; round++) {
      System.gc();
      Pass pass = passes.call();
      System.out.println(source + " " + pass.events() + " " + pass.matches() + " " + pass.nanoseconds() / 1e9);
    }
  }
}
