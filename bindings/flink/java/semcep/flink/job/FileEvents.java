package semcep.flink.job;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Layout;
import semcep.flink.runtime.Options;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/**
 * The files of one stream. Flink's FileSource hands out a file only when another has ended, by when its
 * events would be late. This one deals them all at the start, and sends its own watermarks.
 */
final class FileEvents implements Source<Transcript, FilePlace, List<FilePlace>> {
  private static final long serialVersionUID = 1;

  private final Options options;
  private final Layout.Stream stream;
  private final String[] files;
  private final Long maxDelay;
  private final int pieceBytes;

  FileEvents(Options options, Layout.Stream stream, List<String> files, Long maxDelay) {
    this(options, stream, files, maxDelay, 512 << 10);
  }

  /** With no `maxDelay`, there is no watermark until all has been read. No answer depends on `pieceBytes`. */
  FileEvents(Options options, Layout.Stream stream, List<String> files, Long maxDelay, int pieceBytes) {
    if (!stream.hasTime()) {
      throw Errors.usage(
          "the stream '" + stream.name() + "' has no TIMESTAMP, so its file would not read the same again",
          "declare one, or read it from Kafka");
    }
    this.options = options;
    this.stream = stream;
    this.files = files.toArray(String[] ::new);
    this.maxDelay = maxDelay;
    this.pieceBytes = pieceBytes;
  }

  int fileCount() {
    return files.length;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.BOUNDED;
  }

  @Override
  public SourceReader<Transcript, FilePlace> createReader(SourceReaderContext context) {
    Transcriber transcriber = new Transcriber(options, stream.name());
    return new FileReader(
        transcriber, place -> new FileCursor(place, transcriber, maxDelay, pieceBytes), maxDelay);
  }

  @Override
  public SplitEnumerator<FilePlace, List<FilePlace>> createEnumerator(
      SplitEnumeratorContext<FilePlace> context) {
    List<FilePlace> starts = new ArrayList<>();
    for (String file : files) {
      starts.add(new FilePlace(starts.size(), file, 0, 1, Times.DAWN));
    }
    return new Dealer(context, starts);
  }

  @Override
  public SplitEnumerator<FilePlace, List<FilePlace>> restoreEnumerator(
      SplitEnumeratorContext<FilePlace> context, List<FilePlace> undealt) {
    return new Dealer(context, undealt);
  }

  @Override
  public SimpleVersionedSerializer<FilePlace> getSplitSerializer() {
    return new FilePlace.One();
  }

  @Override
  public SimpleVersionedSerializer<List<FilePlace>> getEnumeratorCheckpointSerializer() {
    return new FilePlace.Many();
  }

  private record Dealer(SplitEnumeratorContext<FilePlace> context, List<FilePlace> undealt)
      implements SplitEnumerator<FilePlace, List<FilePlace>> {
    @Override
    public void addReader(int subtask) {
      List<FilePlace> own =
          undealt.stream().filter(file -> file.number() % context.currentParallelism() == subtask).toList();
      undealt.removeAll(new HashSet<>(own));
      own.forEach(file -> context.assignSplit(file, subtask));
      context.signalNoMoreSplits(subtask);
    }

    @Override
    public void addSplitsBack(List<FilePlace> files, int subtask) {
      undealt.addAll(files);
    }

    @Override
    public List<FilePlace> snapshotState(long checkpoint) {
      return List.copyOf(undealt);
    }

    @Override
    public void start() {}

    @Override
    public void handleSplitRequest(int subtask, String host) {}

    @Override
    public void close() {}
  }
}
