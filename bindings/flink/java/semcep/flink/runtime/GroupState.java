package semcep.flink.runtime;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * What a checkpoint holds for a key group: a byte for the format, `newest` in eight big-endian bytes, and the
 * rest.
 *
 * @param newest the latest time of the inputs that have ended
 * @param shard what Shard::save gave; may be empty
 */
record GroupState(long newest, byte[] shard) {
  private static final byte FORMAT = 1;
  private static final int HEADER = 1 + Long.BYTES;

  static GroupState of(byte[] saved) {
    if (saved.length < HEADER || saved[0] != FORMAT) {
      throw Errors.data(
          "the state is damaged, or from a later version of semcep", "run the version that wrote it");
    }
    return new GroupState(ByteBuffer.wrap(saved).getLong(1), Arrays.copyOfRange(saved, HEADER, saved.length));
  }

  byte[] bytes() {
    return ByteBuffer.allocate(HEADER + shard.length).put(FORMAT).putLong(newest).put(shard).array();
  }
}
