package semcep.flink.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Named.named;

import com.github.luben.zstd.ZstdOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.flink.util.function.FunctionWithException;
import org.junit.jupiter.api.Named;

/** Files of a stream with a time, a symbol and a price, as programs and people leave them. */
final class Texts {
  static final String HEADER = "time,symbol,price\n";
  static final String ROWS = lines("%d,A,%d\n");
  private static final String OBJECTS = lines("{\"time\": %d, \"symbol\": \"B\", \"price\": %d}\n");

  private Texts() {}

  private static String lines(String format) {
    return IntStream.range(0, 5)
        .mapToObj(at -> format.formatted(1_400_000_000 + at, at))
        .collect(Collectors.joining());
  }

  /** Each part is a member of its own, as parallel compressors make them. */
  private static byte[] compressed(FunctionWithException<OutputStream, OutputStream, IOException> compressor,
      String... parts) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (String part : parts) {
      try (OutputStream out = compressor.apply(bytes)) {
        out.write(part.getBytes(UTF_8));
      }
    }
    return bytes.toByteArray();
  }

  static byte[] gzip(String... parts) throws IOException {
    return compressed(GZIPOutputStream::new, parts);
  }

  static byte[] zstd(String... parts) throws IOException {
    return compressed(ZstdOutputStream::new, parts);
  }

  static List<Named<byte[]>> untidy() throws IOException {
    String longerThanAPiece = "time;symbol;price\n"
        + "1400000000;A;1\n".repeat(40_000);
    return List.of(text("a title", "Export\ntime,price,symbol\n1400000000,1,2\n"),
        text("a footer", HEADER + ROWS + "Total,,10\n"),
        text("an open quote", HEADER + ROWS + "1400000009,\"A,1\n"),
        text("a zero byte", HEADER + ROWS + "1400000009,A,\0\n1400000009,A,1\n"),
        text("lone returns", (HEADER + ROWS).replace('\n', '\r')),
        text("aligned columns", (HEADER + ROWS).replace(",", "  ")),
        text("Latin-1", HEADER + "1400000000,é,1\n"), text("late events", HEADER + ROWS + ROWS),
        text("a spelling that shows late",
            longerThanAPiece.replaceFirst(";1\n", ";1.234\n") + "1400000000;A;1.000,0\n"),
        text("a comment before JSON", "# ticks\n" + OBJECTS),
        text("an array", "[" + OBJECTS.strip().replace("\n", ",\n") + "]"), named("gzip", gzip(HEADER, ROWS)),
        named("zstd", zstd(HEADER, ROWS)),
        named("bzip2", compressed(BZip2CompressorOutputStream::new, HEADER, ROWS)));
  }

  private static Named<byte[]> text(String name, String text) {
    return named(name, text.getBytes(ISO_8859_1));
  }
}
