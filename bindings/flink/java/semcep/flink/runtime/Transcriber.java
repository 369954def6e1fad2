package semcep.flink.runtime;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import semcep.flink.Reject;

/** Parses the CSV, JSON or RDF of one stream. */
public final class Transcriber extends Part {
  private final List<Reject> rejects;
  private byte[] records;
  private long newest;

  public Transcriber(Options options, String stream) {
    this(options, stream, new ArrayList<>());
  }

  private Transcriber(Options options, String stream, List<Reject> rejects) {
    super(options, rejects::add);
    this.rejects = rejects;
    Native.openTranscriber(handle(), this, Native.bytes(stream));
  }

  /** As Transcriber::Source in engine/shard. The key may be null. */
  public record Source(byte[] name, long line, long rank, long arrival, byte[] topic, byte[] key) {}

  /** As File in engine/shard. With no `maxDelay`, no event is late. */
  public record File(String name, int number, Long maxDelay, int pieceBytes) {}

  /** The text of a file, which native code reads. */
  public interface Text {
    /** Fewer bytes only at the end. */
    byte[] read(long offset, int size) throws IOException;
  }

  /** What a piece has given, and where the next one starts. */
  public record Piece(Transcript transcript, long offset, long line, boolean isLast) {}

  public Transcript transcribe(byte[] message, Source from) {
    rejects.clear();
    Native.transcribe(
        handle(), this, message, from.name, from.line, from.rank, from.arrival, from.topic, from.key);
    return transcript();
  }

  /** The piece at a place that an earlier one has given. `newest` is the latest time before it. */
  public Piece transcribe(File file, Text text, long offset, long line, long newest) throws IOException {
    rejects.clear();
    long[] place = {offset, line, newest};
    long maxDelay = file.maxDelay == null ? -1 : file.maxDelay;
    boolean isLast = Native.transcribePiece(
        handle(), this, text, Native.bytes(file.name), file.number, maxDelay, file.pieceBytes, place);
    return new Piece(transcript(), place[0], place[1], isLast);
  }

  @Override
  public void take(int unused, long time, byte[] bytes) {
    records = bytes;
    newest = time;
  }

  private Transcript transcript() {
    return new Transcript(records, newest, rejects.toArray(Reject[] ::new));
  }
}
