package semcep.flink.runtime;

import java.io.Serializable;
import java.util.Collections;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import semcep.flink.EventEncoder;

/** Puts the elements of an input into a batch. */
interface Packer<T> extends Serializable {
  /** Returns what packs for one subtask. `rank` is that of events which have none of their own. */
  Packing<T> open(Batch batch, long rank);

  interface Packing<T> {
    void pack(StreamRecord<T> element);
  }

  static <T> Packer<T> of(Layout.Stream stream, EventEncoder<T> encoder) {
    return (batch, rank) -> {
      RecordWriter writer = new RecordWriter(stream, batch, rank);
      return element -> {
        writer.begin();
        encoder.encode(element.getValue(), writer);
        writer.end(element);
      };
    };
  }

  static Packer<Transcript> ofTranscripts() {
    return (batch, rank) -> element -> {
      Transcript transcript = element.getValue();
      batch.append(transcript.records());
      batch.newest = Math.max(batch.newest, transcript.newest());
      Collections.addAll(batch.rejects, transcript.rejects());
    };
  }
}
