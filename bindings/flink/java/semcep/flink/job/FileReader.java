package semcep.flink.job;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.IOUtils;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/** Reads the files of one subtask side by side, always on in the one that is furthest behind. */
final class FileReader implements SourceReader<Transcript, FilePlace> {
  private static final int MOST_OPEN_FILES = 100;

  private final Transcriber transcriber;
  private final Function<FilePlace, FileCursor> cursorAt;
  private final Long maxDelay;
  private final PriorityQueue<FileCursor> cursors;
  private final CompletableFuture<Void> hasAllFiles = new CompletableFuture<>();
  private int openFiles;

  FileReader(Transcriber transcriber, Function<FilePlace, FileCursor> cursorAt, Long maxDelay) {
    this.transcriber = transcriber;
    this.cursorAt = cursorAt;
    this.maxDelay = maxDelay;
    // With no watermarks to send, one file after the other will do.
    Comparator<FilePlace> order =
        Comparator.comparingLong(maxDelay == null ? FilePlace::number : FilePlace::newest);
    this.cursors = new PriorityQueue<>(Comparator.comparing(FileCursor::place, order));
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Transcript> output) throws IOException {
    if (!hasAllFiles.isDone()) {
      return InputStatus.NOTHING_AVAILABLE;
    }
    FileCursor cursor = cursors.peek();
    if (cursor == null) {
      return InputStatus.END_OF_INPUT;
    }
    if (maxDelay != null) {
      output.emitWatermark(new Watermark(Times.watermark(cursor.place().newest(), maxDelay)));
    }
    openFiles -= cursor.isOpen() ? 1 : 0;
    Transcript transcript = cursor.next();
    if (cursor.hasEnded() || openFiles >= MOST_OPEN_FILES) {
      cursor.close();
    }
    openFiles += cursor.isOpen() ? 1 : 0;
    cursors.remove();
    if (!cursor.hasEnded()) {
      cursors.add(cursor);
    }
    output.collect(transcript);
    return InputStatus.MORE_AVAILABLE;
  }

  @Override
  public void start() {}

  @Override
  public void addSplits(List<FilePlace> files) {
    files.forEach(file -> cursors.add(cursorAt.apply(file)));
  }

  @Override
  public void notifyNoMoreSplits() {
    hasAllFiles.complete(null);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return hasAllFiles;
  }

  @Override
  public List<FilePlace> snapshotState(long checkpoint) {
    return cursors.stream().map(FileCursor::place).toList();
  }

  @Override
  public void close() {
    transcriber.close();
    cursors.forEach(IOUtils::closeQuietly);
  }
}
