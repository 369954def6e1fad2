package semcep.flink.job;

import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import semcep.flink.SemcepException;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/** Reads a file in pieces of whole records. It can be closed between two, and then opens the file again. */
final class FileCursor implements Closeable {
  private final Transcriber transcriber;
  private final Transcriber.File file;
  private final FileText text;
  private FilePlace place;
  private boolean hasEnded;

  FileCursor(FilePlace place, Transcriber transcriber, Long maxDelay, int pieceBytes) {
    this.place = place;
    this.transcriber = transcriber;
    this.file =
        new Transcriber.File(place.path().replaceFirst("^file:", ""), place.number(), maxDelay, pieceBytes);
    this.text = new FileText(new Path(place.path()));
  }

  /** Reading cannot be resumed there once it has ended. */
  FilePlace place() {
    return place;
  }

  boolean hasEnded() {
    return hasEnded;
  }

  boolean isOpen() {
    return text.isOpen();
  }

  Transcript next() {
    try {
      Transcriber.Piece piece =
          transcriber.transcribe(file, text, place.offset(), place.line(), place.newest());
      place = new FilePlace(
          place.number(), place.path(), piece.offset(), piece.line(), piece.transcript().newest());
      hasEnded = piece.isLast();
      return piece.transcript();
    } catch (SemcepException wrongText) {
      throw new SuppressRestartsException(wrongText);
    } catch (IOException error) {
      throw Errors.data("cannot read " + file.name() + ": " + Errors.causeOf(error), "");
    }
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
