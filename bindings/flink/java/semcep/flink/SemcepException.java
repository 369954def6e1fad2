package semcep.flink;

/**
 * An expected failure. Its message names the place and the cause, and may end with a line {@code hint: ...}.
 */
public final class SemcepException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Whose fault it is. */
  public enum Kind {
    /** Bad data, damaged state, or a source that has failed. */
    DATA,
    /** A wrong program or a wrong call. */
    USAGE
  }

  private final Kind kind;

  public SemcepException(Kind kind, String message) {
    super(message);
    this.kind = kind;
  }

  public Kind kind() {
    return kind;
  }
}
