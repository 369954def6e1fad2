package semcep.flink.runtime;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import semcep.flink.Reject;

/** Records that wait to be routed. Its numbers are little-endian. */
final class Batch {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] bytes = new byte[1 << 16];
  int size;
  long newest = Times.DAWN; // heartbeats count too, and have no record
  final List<Reject> rejects = new ArrayList<>();

  /** Returns where the new bytes start. It may replace the array. */
  int extend(int more) {
    int start = size;
    if (more > bytes.length - start) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(start, more), 2 * bytes.length));
    }
    size += more;
    return start;
  }

  void append(byte[] more) {
    int start = extend(more.length);
    System.arraycopy(more, 0, bytes, start, more.length);
  }

  void putInt(int at, int value) {
    INT.set(bytes, at, value);
  }

  void putLong(int at, long value) {
    LONG.set(bytes, at, value);
  }
}
