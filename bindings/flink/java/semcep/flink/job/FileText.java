package semcep.flink.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.Path;
import semcep.flink.runtime.Transcriber;

/**
 * The text of a file, decompressed if its first bytes say so. It can be closed between two reads. Flink's own
 * decompressors go by the name, and may end quietly after the first of several members.
 */
final class FileText implements Transcriber.Text, Closeable {
  private static final int BUFFER_BYTES = 64 << 10;

  private final Path path;
  private InputStream in;
  private long position;

  FileText(Path path) {
    this.path = path;
  }

  boolean isOpen() {
    return in != null;
  }

  @Override
  public byte[] read(long offset, int size) throws IOException {
    if (in == null || offset != position) {
      close();
      open(offset);
    }
    byte[] bytes = in.readNBytes(size);
    position = offset + bytes.length;
    return bytes;
  }

  @Override
  public void close() throws IOException {
    InputStream opened = in;
    in = null;
    if (opened != null) {
      opened.close();
    }
  }

  private void open(long offset) throws IOException {
    FSDataInputStream file = path.getFileSystem().open(path);
    in = file;
    String start = new String(file.readNBytes(4), ISO_8859_1);
    file.seek(0);
    InputStream stored = new BufferedInputStream(file, BUFFER_BYTES);
    if (start.startsWith("\u001f\u008b")) {
      in = new GzipCompressorInputStream(stored, true);
    } else if (start.matches("BZh[1-9]")) {
      in = new BZip2CompressorInputStream(stored, true);
    } else if (start.matches("\\(\u00b5/\u00fd|P\\*M\u0018")) {
      in = new ZstdInputStream(stored);
    } else if (offset > path.getFileSystem().getFileStatus(path).getLen()) {
      throw new IOException("it is shorter than it was");
    } else {
      file.seek(offset);
      in = stored;
      return;
    }
    in.skipNBytes(offset);
  }
}
