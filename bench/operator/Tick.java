package operator;

import java.util.Objects;

/** Flink CEP asks that equal events be equal. */
public final class Tick {
  public long time;
  public String symbol;
  public double price;
  public long volume;

  static Tick of(String row) {
    String[] cells = row.split(",");
    Tick tick = new Tick();
    tick.time = Long.parseLong(cells[0]);
    tick.symbol = cells[1].intern();
    tick.price = Double.parseDouble(cells[2]);
    tick.volume = Long.parseLong(cells[3]);
    return tick;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Tick tick && time == tick.time && symbol.equals(tick.symbol);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(time) + Objects.hashCode(symbol);
  }
}
