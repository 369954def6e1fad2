package semcep.flink;

/**
 * A complex event, a row of a query, or a change of a shown atom.
 *
 * @param event the name of its statement
 * @param epochNanos its time; Flink's timestamp of it is that time in milliseconds
 * @param json the line that {@code semcep run} prints, without its line end
 */
public record Match(String event, long epochNanos, String json) {}
