package semcep.flink.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import semcep.flink.runtime.Options;
import semcep.flink.runtime.Times;
import semcep.flink.runtime.Transcriber;
import semcep.flink.runtime.Transcript;

/** A file gives the same in small pieces, and resumed after each, as it does in one. */
final class PiecesTest {
  private static final Options PROGRAM =
      Options.ofText("STREAM s (time TIMESTAMP, a STRING, b STRING) EVENT E { MATCH s }", Path.of("p"));
  private static final List<String> CELLS = List.of("x", "[INFO]", "{a}", "5\" disk", "\"a,b\"",
      "\"two\nlines\"", "\"say \"\"\n\"\"\"", " \"}\n{\" ", "\"\"", "é");

  @TempDir Path folder;

  private record Reading(String records, List<Long> rejectedLines) {}

  private Reading read(Path file, int pieceBytes, boolean resumes) throws IOException {
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    List<Long> rejected = new ArrayList<>();
    FilePlace place = new FilePlace(0, "file:" + file, 0, 1, Times.DAWN);
    for (boolean hasEnded = false; !hasEnded;) {
      try (Transcriber transcriber = new Transcriber(PROGRAM, "s");
           FileCursor cursor = new FileCursor(place, transcriber, 0L, pieceBytes)) {
        do {
          Transcript piece = cursor.next();
          records.write(withoutRanks(piece.records()));
          List.of(piece.rejects()).forEach(reject -> rejected.add(reject.line()));
          hasEnded = cursor.hasEnded();
        } while (!hasEnded && !resumes);
        place = cursor.place();
      }
    }
    return new Reading(HexFormat.of().formatHex(records.toByteArray()), rejected);
  }

  private static byte[] withoutRanks(byte[] records) {
    ByteBuffer bytes = ByteBuffer.wrap(records).order(ByteOrder.LITTLE_ENDIAN);
    for (int at = 0; at < records.length; at += bytes.getInt(at)) {
      bytes.putLong(at + 16, 0);
    }
    return records;
  }

  private void compare(String text, long badLine) throws IOException {
    compare(text.getBytes(UTF_8), badLine);
  }

  private void compare(byte[] bytes, long badLine) throws IOException {
    Path file = Files.write(folder.resolve("events"), bytes);
    Reading whole = read(file, 1 << 20, false);
    assertEquals(List.of(badLine), whole.rejectedLines());
    for (int size : List.of(4, 23, 64, 500)) {
      assertEquals(whole, read(file, size, false));
      assertEquals(whole, read(file, size, true));
    }
  }

  @Test
  void csv() throws IOException {
    Random chance = new Random(3);
    StringBuilder text = new StringBuilder("\uFEFFb,a,time\r\n");
    for (int row = 0; row < 200; row++) {
      text.append(CELLS.get(chance.nextInt(CELLS.size())) + "," + CELLS.get(chance.nextInt(CELLS.size()))
          + ",1400000000\r\n");
    }
    compare(text + "x,y,never", text.toString().lines().count() + 1);
  }

  @Test
  void jsonLines() throws IOException {
    compare("{\"time\": 1400000000, \"a\": \"{\\\"\"}\r\n\n".repeat(50) + "{\"time\": \"never\"}\n", 101);
  }

  @Test
  void aJsonArray() throws IOException {
    compare("["
            + "{\"time\": 1400000000},\n".repeat(50) + "{\"time\": \"never\"}]",
        51);
  }

  @Test
  void aLateEventInACompressedFile() throws IOException {
    compare(Texts.gzip("A title\ntime,a,b\n"
                + "1400000001,x,y\n".repeat(50) + "1400000000,x,y\n"),
        53);
  }

  @Test
  void theFirstDateThatTellsDecidesForAll() throws IOException {
    String doubtful = "01/02/2014,x,y\n".repeat(20);
    compare("time,a,b\n" + doubtful + "13/02/2014,x,y\n02/14/2014,x,y\n01/03/2014,x,y\n", 23);
  }

  @Test
  void positionsOfFormat1Open() throws IOException {
    byte[] saved = HexFormat.of().parseHex("00000002"
        + "00022f61"
        + "0000000000000100"
        + "0000000000000009"
        + "0000000000000007");
    FilePlace place = new FilePlace(2, "/a", 256, 9, 7);
    assertEquals(place, new FilePlace.One().deserialize(1, saved));
    assertArrayEquals(saved, new FilePlace.One().serialize(place));
    assertThrows(IOException.class, () -> new FilePlace.One().deserialize(2, saved));
  }
}
