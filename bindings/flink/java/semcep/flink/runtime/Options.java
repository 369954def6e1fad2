package semcep.flink.runtime;

import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** A program with the options of `semcep run` that concern the engine. It never changes. */
public final class Options implements Serializable {
  private static final long serialVersionUID = 1;

  private final String[] words; // names and values in turn

  private Options(List<String> words) {
    this.words = words.toArray(String[] ::new);
  }

  public static Options ofFile(Path program) {
    try {
      return ofText(Files.readString(program), program);
    } catch (NoSuchFileException missing) {
      throw Errors.usage("cannot read " + program + ": there is no such file");
    } catch (CharacterCodingException garbled) {
      throw Errors.usage("cannot read " + program + ": it is not UTF-8");
    } catch (IOException error) {
      throw Errors.usage("cannot read " + program + ": " + error);
    }
  }

  /** Other files are found beside `path`. */
  public static Options ofText(String text, Path path) {
    return new Options(List.of("program", path.toAbsolutePath().toString(), "text", text));
  }

  public Options with(String name, String value) {
    List<String> more = new ArrayList<>(List.of(words));
    more.addAll(List.of(name, value));
    return new Options(more);
  }

  Options replacing(String name, List<String> values) {
    List<String> changed = new ArrayList<>();
    for (int at = 0; at < words.length; at += 2) {
      if (!words[at].equals(name)) {
        changed.addAll(List.of(words[at], words[at + 1]));
      }
    }
    values.forEach(value -> changed.addAll(List.of(name, value)));
    return new Options(changed);
  }

  byte[][] encoded() {
    return Arrays.stream(words).map(Native::bytes).toArray(byte[][] ::new);
  }
}
