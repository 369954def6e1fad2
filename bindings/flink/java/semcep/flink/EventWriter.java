package semcep.flink;

/**
 * Takes the values of one event, each for the next attribute. A value is converted to its attribute's type,
 * and an event for which that fails is a reject. Only semcep implements this interface.
 */
public interface EventWriter {
  /** A TIMESTAMP, in milliseconds since 1970. */
  EventWriter epochMillis(long time);

  /** A TIMESTAMP, in nanoseconds since 1970. */
  EventWriter epochNanos(long time);

  EventWriter add(long value);

  EventWriter add(double value);

  EventWriter add(boolean value);

  /**
   * Read like a cell of a file, so it serves any type; but the event's own time is ISO 8601. Null is
   * unbound.
   */
  EventWriter add(String text);

  /**
   * Any of the above, a BigDecimal, a BigInteger, a URI, a java.util.Date, an Instant, or a date and time
   * with or without a zone. The last is taken for UTC. Null is unbound.
   */
  EventWriter addObject(Object value);

  /**
   * Of a stream's events with equal times, that of the lower rank is first. Ranks are compared as unsigned.
   * Give all of a stream's events one, or none: these are then ordered by their subtask, and within it as
   * they came.
   */
  EventWriter rank(long rank);
}
