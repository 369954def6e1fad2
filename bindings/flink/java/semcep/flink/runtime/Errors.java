package semcep.flink.runtime;

import java.io.EOFException;
import semcep.flink.SemcepException;

/** Failures, worded as the command line words them. */
public final class Errors {
  private Errors() {}

  public static SemcepException usage(String message) {
    return new SemcepException(SemcepException.Kind.USAGE, message);
  }

  public static SemcepException usage(String message, String hint) {
    return usage(withHint(message, hint));
  }

  public static SemcepException data(String message, String hint) {
    return new SemcepException(SemcepException.Kind.DATA, withHint(message, hint));
  }

  /** An EOFException, for one, often has no message. */
  public static String causeOf(Throwable error) {
    if (error.getMessage() != null) {
      return error.getMessage();
    }
    return error instanceof EOFException ? "it is cut short" : error.toString();
  }

  public static String withHint(String message, String hint) {
    return hint.isEmpty() ? message : message + "\nhint: " + hint;
  }
}
