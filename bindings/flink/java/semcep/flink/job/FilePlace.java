package semcep.flink.job;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * How far a file has been read.
 *
 * @param number its place among the files of its stream
 * @param offset in its text, after any decompression
 * @param line that starts there
 * @param newest the latest time before it
 */
record FilePlace(int number, String path, long offset, long line, long newest) implements SourceSplit {
  private static final int FORMAT = 1;

  @Override
  public String splitId() {
    return Integer.toString(number);
  }

  static final class Many implements SimpleVersionedSerializer<List<FilePlace>> {
    @Override
    public int getVersion() {
      return FORMAT;
    }

    @Override
    public byte[] serialize(List<FilePlace> places) throws IOException {
      DataOutputSerializer out = new DataOutputSerializer(256);
      for (FilePlace place : places) {
        out.writeInt(place.number);
        out.writeUTF(place.path);
        out.writeLong(place.offset);
        out.writeLong(place.line);
        out.writeLong(place.newest);
      }
      return out.getCopyOfBuffer();
    }

    @Override
    public List<FilePlace> deserialize(int format, byte[] bytes) throws IOException {
      if (format != FORMAT) {
        throw new IOException("the positions in the files are from a later version of semcep");
      }
      List<FilePlace> places = new ArrayList<>();
      for (DataInputDeserializer in = new DataInputDeserializer(bytes); in.available() > 0;) {
        places.add(new FilePlace(in.readInt(), in.readUTF(), in.readLong(), in.readLong(), in.readLong()));
      }
      return places;
    }
  }

  static final class One implements SimpleVersionedSerializer<FilePlace> {
    @Override
    public int getVersion() {
      return FORMAT;
    }

    @Override
    public byte[] serialize(FilePlace place) throws IOException {
      return new Many().serialize(List.of(place));
    }

    @Override
    public FilePlace deserialize(int format, byte[] bytes) throws IOException {
      return new Many().deserialize(format, bytes).get(0);
    }
  }
}
