package semcep.flink;

import org.apache.flink.streaming.api.datastream.DataStream;

/** What a program makes of its inputs. */
public final class Detection {
  private final DataStream<Match> matches;
  private final DataStream<Reject> rejects;

  Detection(DataStream<Match> matches, DataStream<Reject> rejects) {
    this.matches = matches;
    this.rejects = rejects;
  }

  /** They have timestamps and watermarks, and none is late. */
  public DataStream<Match> matches() {
    return matches;
  }

  /** Empty without {@link Semcep#skipRejects}. */
  public DataStream<Reject> rejects() {
    return rejects;
  }
}
