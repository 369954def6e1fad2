package peers;

/**
 * A tick of the market or a trade. Only trades have a side and an id, and only ticks a company.
 * Events are never copied here, so identity is the equality that Flink CEP asks for.
 */
public final class Event {
  public long time;
  public String symbol;
  public double price;
  public long volume;
  public String side;
  public long id;
  public Company company;

  /** Parses time,symbol,price,volume. */
  static Event tick(String row) {
    int afterTime = row.indexOf(',');
    int afterSymbol = row.indexOf(',', afterTime + 1);
    int afterPrice = row.indexOf(',', afterSymbol + 1);
    Event event = new Event();
    event.time = Long.parseLong(row, 0, afterTime, 10);
    event.symbol = row.substring(afterTime + 1, afterSymbol);
    event.price = Double.parseDouble(row.substring(afterSymbol + 1, afterPrice));
    event.volume = Long.parseLong(row, afterPrice + 1, row.length(), 10);
    return event;
  }

  /** Parses event_type,id,name,volume,price,stock_time. */
  static Event trade(String row) {
    int afterSide = row.indexOf(',');
    int afterId = row.indexOf(',', afterSide + 1);
    int afterSymbol = row.indexOf(',', afterId + 1);
    int afterVolume = row.indexOf(',', afterSymbol + 1);
    int afterPrice = row.indexOf(',', afterVolume + 1);
    Event event = new Event();
    event.side = row.substring(0, afterSide);
    event.id = Long.parseLong(row, afterSide + 1, afterId, 10);
    event.symbol = row.substring(afterId + 1, afterSymbol);
    event.volume = Long.parseLong(row, afterSymbol + 1, afterVolume, 10);
    event.price = Double.parseDouble(row.substring(afterVolume + 1, afterPrice));
    event.time = Long.parseLong(row, afterPrice + 1, row.length(), 10);
    return event;
  }

  boolean is(String wantedSide, String wantedSymbol) {
    return symbol.equals(wantedSymbol) && side.equals(wantedSide);
  }
}
