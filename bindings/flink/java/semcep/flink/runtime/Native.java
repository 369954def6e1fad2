package semcep.flink.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import semcep.flink.SemcepException;

/** The functions of jni/native.cpp, which wrap engine/shard. A handle serves one thread at a time. */
public final class Native {
  static {
    NativeLibrary.load();
  }

  private Native() {}

  /** Gets what a call gives, before it returns. */
  interface Receiver {
    /** Records, a parcel, a match or a state, with the number of its key group or output. */
    default void take(int number, long time, byte[] bytes) {
      throw new IllegalStateException("the call gives only rows");
    }

    /** A note, a reject or part of a description. The first field says which. */
    void takeRow(byte[][] fields);
  }

  /** Nanoseconds; negative if the text is no duration. */
  public static long duration(String text) {
    return parseDuration(bytes(text));
  }

  public static List<List<String>> kafkaUrl(String url) {
    List<List<String>> rows = new ArrayList<>();
    describeKafkaUrl(fields -> rows.add(texts(fields)), bytes(url));
    return rows;
  }

  public static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  static List<String> texts(byte[][] fields) {
    return Arrays.stream(fields).map(field -> new String(field, UTF_8)).toList();
  }

  /** Native code calls this, with the exit status that the command line would have. */
  private static void fail(byte[] message, int status) {
    String text = new String(message, UTF_8).stripTrailing();
    throw new SemcepException(status == 2 ? SemcepException.Kind.USAGE : SemcepException.Kind.DATA, text);
  }

  private static native long parseDuration(byte[] text);

  private static native void describeKafkaUrl(Receiver receiver, byte[] url);

  static native long create(byte[][] options);

  static native void destroy(long handle);

  static native void describe(long handle, Receiver receiver);

  static native void openTranscriber(long handle, Receiver receiver, byte[] stream);

  static native void transcribe(long handle, Receiver receiver, byte[] message, byte[] source, long line,
      long rank, long arrival, byte[] topic, byte[] key);

  /**
   * `place` is the offset, the line and the newest time, and is moved on. Returns whether the file has
   * ended.
   */
  static native boolean transcribePiece(long handle, Receiver receiver, Transcriber.Text text, byte[] name,
      int number, long maxDelay, int pieceBytes, long[] place) throws IOException;

  static native void openRouter(long handle, Receiver receiver, int keyGroups);

  static native long route(long handle, Receiver receiver, byte[] records, int size, long watermark);

  /** `states` has a place for every key group of the job. */
  static native void openShard(long handle, Receiver receiver, byte[][] states);

  static native void take(long handle, Receiver receiver, int keyGroup, byte[] records);

  static native void advance(long handle, Receiver receiver, long time);

  static native void finish(long handle, Receiver receiver, long newest);

  static native void save(long handle, Receiver receiver, int first, int last);
}
