package semcep.flink.runtime;

/** The engine counts nanoseconds, and Flink milliseconds. */
public final class Times {
  /** Before all times; it also stands for none. */
  public static final long DAWN = Long.MIN_VALUE;

  private static final long MILLISECOND = 1_000_000;

  private Times() {}

  public static long toMillis(long nanos) {
    return Math.floorDiv(nanos, MILLISECOND);
  }

  /** It stops at the ends of time. */
  public static long toNanos(long millis) {
    if (millis > Long.MAX_VALUE / MILLISECOND) {
      return Long.MAX_VALUE;
    }
    return millis < Long.MIN_VALUE / MILLISECOND ? DAWN : millis * MILLISECOND;
  }

  /** The first time that is not late under a watermark, which covers all of its millisecond. */
  static long firstAfter(long watermark) {
    return watermark == Long.MAX_VALUE ? watermark : toNanos(watermark + 1);
  }

  /** The highest watermark under which an event is not late that is `delay` behind `newest`. */
  public static long watermark(long newest, long delay) {
    return newest <= DAWN + delay ? Long.MIN_VALUE : toMillis(newest - delay) - 1;
  }
}
