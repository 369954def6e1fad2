package semcep.flink.job;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import semcep.flink.runtime.Errors;

/** Finds files in any file system that Flink has. */
final class FileNames {
  private FileNames() {}

  /**
   * A pattern stands for what it matches, and a folder for the files below it, in the order of their names.
   */
  static List<String> of(List<String> locations) {
    List<String> files = new ArrayList<>();
    for (String location : locations) {
      List<String> found = new ArrayList<>();
      try {
        for (FileStatus each : matching(absolute(location))) {
          addFiles(each, found);
        }
      } catch (IOException error) {
        throw Errors.data("cannot read " + location + ": " + Errors.causeOf(error), "");
      }
      if (found.isEmpty()) {
        throw Errors.data("no file matches " + location, "");
      }
      found.stream().sorted().forEach(files::add);
    }
    return files;
  }

  /** For an option that writes JSON Lines. The folder need not exist. */
  static Path folder(String option, String location) {
    Path path = absolute(location);
    try {
      if (statusOf(path)
              .map(status -> !status.isDir())
              .orElse(path.getName().matches("(?i).*\\.(csv|trig)"))) {
        throw Errors.usage(option + ": " + location + " names a file",
            "name a folder; each task writes files of JSON Lines into it");
      }
    } catch (IOException error) {
      throw Errors.data("cannot write " + location + ": " + Errors.causeOf(error), "");
    }
    return path;
  }

  /** The tasks have a working directory of their own. */
  private static Path absolute(String location) {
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

  /** As in a shell, a pattern matches no name that starts with a dot, unless it does so itself. */
  private static List<FileStatus> matching(Path path) throws IOException {
    Optional<FileStatus> status = statusOf(path);
    if (status.isPresent() || path.getParent() == null) {
      return status.stream().toList();
    }
    PathMatcher pattern;
    try {
      pattern = FileSystems.getDefault().getPathMatcher("glob:" + path.getName());
    } catch (IllegalArgumentException isNoPattern) {
      return List.of();
    }
    List<FileStatus> found = new ArrayList<>();
    for (FileStatus parent : matching(path.getParent())) {
      for (FileStatus each : entriesOf(parent)) {
        String name = each.getPath().getName();
        if ((!name.startsWith(".") || path.getName().startsWith("."))
            && pattern.matches(java.nio.file.Path.of(name))) {
          found.add(each);
        }
      }
    }
    return found;
  }

  /** Flink and Hadoop start the names of unfinished files and of markers with a dot or an underscore. */
  private static void addFiles(FileStatus found, List<String> files) throws IOException {
    if (!found.isDir()) {
      files.add(found.getPath().toString());
    }
    for (FileStatus each : entriesOf(found)) {
      if (!each.getPath().getName().matches("[._].*")) {
        addFiles(each, files);
      }
    }
  }

  private static Optional<FileStatus> statusOf(Path path) throws IOException {
    try {
      return Optional.of(path.getFileSystem().getFileStatus(path));
    } catch (FileNotFoundException missing) {
      return Optional.empty();
    }
  }

  private static FileStatus[] entriesOf(FileStatus folder) throws IOException {
    if (!folder.isDir()) {
      return new FileStatus[0];
    }
    FileStatus[] entries = folder.getPath().getFileSystem().listStatus(folder.getPath());
    if (entries == null) {
      throw new IOException("the folder " + folder.getPath().getPath() + " cannot be listed");
    }
    return entries;
  }
}
