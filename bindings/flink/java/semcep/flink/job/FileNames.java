package semcep.flink.job;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import semcep.flink.runtime.Errors;

/** Finds files in any file system that Flink has. */
final class FileNames {
  private FileNames() {}

  /** A folder or a pattern stands for its files in the order of their names, without the hidden ones. */
  static List<String> of(List<String> locations) throws IOException {
    List<String> files = new ArrayList<>();
    for (String location : locations) {
      List<String> found = filesAt(absolute(location));
      if (found.isEmpty()) {
        throw Errors.data("no file matches " + location, "");
      }
      files.addAll(found);
    }
    return files;
  }

  /** The tasks have a working directory of their own. */
  static Path absolute(String location) {
    if (location.isEmpty() || location.equals("-") || location.startsWith("follow:")) {
      throw Errors.usage(
          "on Flink, '" + location + "' cannot be read or written", "name a file, a folder or Kafka");
    }
    if (!location.matches("[a-zA-Z][a-zA-Z0-9+.-]*:/.*")) {
      return new Path("file", null, java.nio.file.Path.of(location).toAbsolutePath().toString());
    }
    Path path = new Path(location);
    try {
      path.getFileSystem();
    } catch (UnsupportedFileSystemSchemeException unknown) {
      throw Errors.usage("Flink has no file system for " + path.toUri().getScheme() + "://",
          "the job takes files and kafka://; a file system needs its plug-in");
    } catch (IOException error) {
      throw Errors.data(
          "cannot open the file system " + path.toUri().getScheme() + "://: " + error.getMessage(), "");
    }
    return path;
  }

  private static List<String> filesAt(Path path) throws IOException {
    Optional<FileStatus> status = statusOf(path);
    if (status.isPresent()) {
      return status.get().isDir() ? filesIn(path, name -> true) : List.of(path.toString());
    }
    if (statusOf(path.getParent()).filter(FileStatus::isDir).isEmpty()) {
      return List.of();
    }
    try {
      PathMatcher pattern = FileSystems.getDefault().getPathMatcher("glob:" + path.getName());
      return filesIn(path.getParent(), name -> pattern.matches(java.nio.file.Path.of(name)));
    } catch (IllegalArgumentException isNoPattern) {
      return List.of();
    }
  }

  private static Optional<FileStatus> statusOf(Path path) throws IOException {
    try {
      return Optional.of(path.getFileSystem().getFileStatus(path));
    } catch (FileNotFoundException missing) {
      return Optional.empty();
    }
  }

  private static List<String> filesIn(Path folder, Predicate<String> isWanted) throws IOException {
    return Arrays.stream(folder.getFileSystem().listStatus(folder))
        .filter(each -> !each.isDir())
        .map(FileStatus::getPath)
        .filter(file -> !file.getName().matches("[._].*") && isWanted.test(file.getName()))
        .map(Path::toString)
        .sorted()
        .toList();
  }
}
