package semcep.flink.runtime;

import semcep.flink.Reject;

/**
 * What a message or a piece of a file has given.
 *
 * @param records its events, as engine/shard/records.h has them
 * @param newest the latest time of its events and heartbeats
 */
public record Transcript(byte[] records, long newest, Reject[] rejects) {
  public static Transcript of(Reject reject) {
    return new Transcript(new byte[0], Times.DAWN, new Reject[] {reject});
  }
}
