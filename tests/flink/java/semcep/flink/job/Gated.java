package semcep.flink.job;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.IOUtils;
import semcep.flink.runtime.Transcript;

/** Files that are read only up to a time that the test sets. A subtask that has none ends at once. */
final class Gated implements Source<Transcript, FilePlace, List<FilePlace>> {
  private static final long serialVersionUID = 1;

  static final AtomicInteger UNFINISHED = new AtomicInteger(); // files that have not reached the limit
  private static volatile long limit;

  private final FileEvents files;

  Gated(FileEvents files) {
    this.files = files;
  }

  static void readUpTo(long time, int files) {
    UNFINISHED.set(files);
    limit = time;
  }

  @Override
  public SourceReader<Transcript, FilePlace> createReader(SourceReaderContext context) {
    SourceReader<Transcript, FilePlace> reader = files.createReader(context);
    return new SourceReader<>() {
      private long reached = Long.MIN_VALUE;

      @Override
      public InputStatus pollNext(ReaderOutput<Transcript> output) throws Exception {
        long until = limit;
        List<FilePlace> places = reader.snapshotState(0);
        if (!reader.isAvailable().isDone() || until == Long.MAX_VALUE || places.isEmpty()
            || places.stream().anyMatch(place -> place.newest() < until)) {
          return reader.pollNext(output);
        }
        UNFINISHED.addAndGet(reached == until ? 0 : -places.size());
        reached = until;
        return InputStatus.NOTHING_AVAILABLE;
      }

      @Override
      public CompletableFuture<Void> isAvailable() {
        return new CompletableFuture<Void>().completeOnTimeout(null, 20, TimeUnit.MILLISECONDS);
      }

      @Override
      public void start() {}

      @Override
      public List<FilePlace> snapshotState(long checkpoint) {
        return reader.snapshotState(checkpoint);
      }

      @Override
      public void addSplits(List<FilePlace> places) {
        reader.addSplits(places);
      }

      @Override
      public void notifyNoMoreSplits() {
        reader.notifyNoMoreSplits();
      }

      @Override
      public void close() {
        IOUtils.closeQuietly(reader);
      }
    };
  }

  @Override
  public Boundedness getBoundedness() {
    return files.getBoundedness();
  }

  @Override
  public SplitEnumerator<FilePlace, List<FilePlace>> createEnumerator(
      SplitEnumeratorContext<FilePlace> context) {
    return files.createEnumerator(context);
  }

  @Override
  public SplitEnumerator<FilePlace, List<FilePlace>> restoreEnumerator(
      SplitEnumeratorContext<FilePlace> context, List<FilePlace> saved) {
    return files.restoreEnumerator(context, saved);
  }

  @Override
  public SimpleVersionedSerializer<FilePlace> getSplitSerializer() {
    return files.getSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<List<FilePlace>> getEnumeratorCheckpointSerializer() {
    return files.getEnumeratorCheckpointSerializer();
  }
}
