package semcep.flink.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.UUID;

/**
 * Loads the engine from the jar. Flink gives each job a class loader, and Java lets only one of them load a
 * file. So each loads a fresh copy of an empty library, which needs the engine beside it. That is loaded once
 * in a process.
 */
final class NativeLibrary {
  private static final String PLATFORM = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
  private static final String ENGINE = "libsemcep_jni_engine.so";

  private NativeLibrary() {}

  static void load() {
    try {
      byte[] engine = read(ENGINE);
      String key = "semcep.flink.library." + UUID.nameUUIDFromBytes(engine);
      Properties shared = System.getProperties(); // all class loaders see them
      synchronized (key.intern()) {
        if (!shared.containsKey(key)) {
          shared.setProperty(key, Files.createTempDirectory("semcep-").toAbsolutePath().toString());
        }
        loadIn(Path.of(shared.getProperty(key)), engine);
      }
    } catch (IOException error) {
      throw new UncheckedIOException("cannot unpack semcep's native library into java.io.tmpdir", error);
    }
  }

  /** The folder is empty between loads; the system knows by its path that the engine is there already. */
  private static void loadIn(Path folder, byte[] engine) throws IOException {
    if (!Files.isDirectory(folder)) {
      Files.move(Files.createTempDirectory("semcep-"), folder);
    }
    folder.toFile().deleteOnExit();
    Path front = folder.resolve(UUID.randomUUID() + ".so");
    try {
      Files.write(folder.resolve(ENGINE), engine);
      Files.write(front, read("libsemcep_jni.so"));
      System.load(front.toString());
    } catch (UnsatisfiedLinkError error) {
      throw new UnsatisfiedLinkError(
          Errors.withHint("cannot load semcep's native library: " + error.getMessage(),
              "the system needs the libraries that semcep does, and java.io.tmpdir must allow programs"));
    } finally {
      Files.deleteIfExists(front);
      Files.deleteIfExists(folder.resolve(ENGINE));
    }
  }

  private static byte[] read(String name) throws IOException {
    try (InputStream in = NativeLibrary.class.getResourceAsStream(PLATFORM + "/" + name)) {
      if (in == null) {
        throw new UnsatisfiedLinkError(Errors.withHint("semcep's jar has no native library for " + PLATFORM,
            "run scripts/flink build on such a system"));
      }
      return in.readAllBytes();
    }
  }
}
