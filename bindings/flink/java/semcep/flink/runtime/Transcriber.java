package semcep.flink.runtime;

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

  /** As Transcriber::Source in engine/shard. A message with a topic stands alone; the key may be null too. */
  public record Source(byte[] name, long line, long rank, long arrival, byte[] topic, byte[] key) {}

  public Transcript transcribe(byte[] message, int size, Source from) {
    rejects.clear();
    Native.transcribe(
        handle(), this, message, size, from.name, from.line, from.rank, from.arrival, from.topic, from.key);
    return new Transcript(records, newest, rejects.toArray(Reject[] ::new));
  }

  @Override
  public void take(int events, long time, byte[] bytes) {
    records = bytes;
    newest = time;
  }
}
