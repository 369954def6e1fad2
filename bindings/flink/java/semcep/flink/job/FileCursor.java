package semcep.flink.job;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.flink.api.common.io.compression.InflaterInputStreamFactory;
import org.apache.flink.connector.file.src.compression.StandardDeCompressors;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Native;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/** Reads a file in pieces of whole records. It can be closed between two, and then opens the file again. */
final class FileCursor implements Closeable {
  private static final int LONGEST_PIECE = 16 << 20;
  private static final int LINE_BITS = 44;

  private final Transcriber transcriber;
  private final boolean isRdf;
  private final int pieceBytes;
  private final String name;
  private FilePlace place;
  private Cut cut; // null until the file's start has been seen

  private InputStream in;
  private byte[] buffer;
  private int filled;

  FileCursor(FilePlace place, Transcriber transcriber, boolean isRdf, int pieceBytes) {
    this.place = place;
    this.transcriber = transcriber;
    this.isRdf = isRdf;
    this.pieceBytes = pieceBytes;
    this.name = place.path().replaceFirst("^file:", "");
  }

  FilePlace place() {
    return place;
  }

  boolean isOpen() {
    return in != null;
  }

  /** Null at the end. */
  Transcript next() throws IOException {
    try {
      if (cut == null && place.offset() > 0) {
        // A resumed file's header and spellings are learnt again from its first piece.
        open(0);
        transcribe(fill(), 1);
        close();
      }
      if (in == null) {
        open(place.offset());
      }
      int size = fill();
      return size == 0 ? null : take(size);
    } catch (IOException error) {
      throw Errors.data("cannot read " + name + ": " + error, "");
    }
  }

  @Override
  public void close() throws IOException {
    InputStream opened = in;
    in = null;
    buffer = null;
    if (opened != null) {
      opened.close();
    }
  }

  private void open(long offset) throws IOException {
    Path path = new Path(place.path());
    FSDataInputStream file = path.getFileSystem().open(path);
    in = file;
    InflaterInputStreamFactory<?> compression =
        StandardDeCompressors.getDecompressorForFileName(path.getName());
    if (compression != null) {
      in = compression.create(file);
      in.skipNBytes(offset);
    } else if (offset > path.getFileSystem().getFileStatus(path).getLen()) {
      throw new IOException("it is shorter than it was");
    } else {
      file.seek(offset);
    }
    buffer = new byte[pieceBytes];
    filled = 0;
  }

  /** Returns the size of the piece at the buffer's start. */
  private int fill() throws IOException {
    while (true) {
      filled += in.readNBytes(buffer, filled, buffer.length - filled);
      if (cut == null) {
        cut = isRdf ? Cut.NOWHERE : Cut.of(buffer, filled);
      }
      int size = filled < buffer.length ? filled : cut.last(buffer, filled);
      if (size > 0 || filled == 0) {
        return size;
      }
      if (buffer.length >= LONGEST_PIECE) {
        throw new SuppressRestartsException(
            Errors.data(name + ":" + place.line() + ": " + cut.obstacle, cut.hint));
      }
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, LONGEST_PIECE));
    }
  }

  private Transcript take(int size) {
    Transcript transcript = transcribe(size, place.line());
    int lines = 0;
    for (int at = 0; at < size; at++) {
      lines += buffer[at] == '\n' ? 1 : 0;
    }
    place = new FilePlace(place.number(), place.path(), place.offset() + size, place.line() + lines,
        Math.max(place.newest(), transcript.newest()));
    filled -= size;
    System.arraycopy(buffer, size, buffer, 0, filled);
    return transcript;
  }

  private Transcript transcribe(int size, long line) {
    int first = Cut.firstVisible(buffer, size);
    if (first == size) {
      return Transcript.EMPTY;
    }
    long rank = (long) place.number() << LINE_BITS | line;
    if (cut == Cut.CSV && (buffer[first] == '{' || buffer[first] == '[')) {
      // A piece's format is told from its start, so a comment goes before a row that looks like JSON.
      byte[] rows = ByteBuffer.allocate(size + 2).put(Native.bytes("#\n")).put(buffer, 0, size).array();
      return transcriber.transcribe(rows, rows.length, source(line - 1, rank));
    }
    return transcriber.transcribe(buffer, size, source(line, rank));
  }

  private Transcriber.Source source(long line, long rank) {
    return new Transcriber.Source(Native.bytes(name), line, rank, 0, null, null);
  }
}
