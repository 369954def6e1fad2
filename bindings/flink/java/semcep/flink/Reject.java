package semcep.flink;

/**
 * A bad or late event.
 *
 * @param source the file, the Kafka partition or the stream that it came from
 * @param line its line or offset there; 0 if that is not known
 * @param reason what is wrong with it; may end with a line {@code hint: ...}
 * @param record the event as text; may be empty
 */
public record Reject(String source, long line, String reason, String record) {
  @Override
  public String toString() {
    return source + (line > 0 ? ":" + line : "") + ": " + reason;
  }
}
