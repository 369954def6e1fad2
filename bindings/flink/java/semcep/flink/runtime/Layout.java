package semcep.flink.runtime;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** What the client learns by compiling a program: its input streams, and how it is spread. */
public final class Layout {
  /** A stream that takes input. */
  public static final class Stream implements Serializable {
    private static final long serialVersionUID = 1;

    final int number;
    final String name;
    final boolean isRdf;
    final ArrayList<String> attributes = new ArrayList<>(); // without the computed ones
    int timeAttribute = -1;
    private final transient List<String> locations = new ArrayList<>(); // they may hold passwords

    private Stream(int number, String name, boolean isRdf) {
      this.number = number;
      this.name = name;
      this.isRdf = isRdf;
    }

    public String name() {
      return name;
    }

    public boolean hasTime() {
      return isRdf || timeAttribute >= 0;
    }

    /** What --input gives it. Only the client has them. */
    public List<String> locations() {
      return locations;
    }
  }

  /** Statements that share one shuffle. With no key, they run in one task. */
  record Branch(List<String> key, List<String> outputs, List<String> reads) {}

  private final List<Stream> streams = new ArrayList<>();
  private final List<Branch> branches = new ArrayList<>();
  private final List<String> knowledge = new ArrayList<>();
  private final Options options;

  /** Throws a SemcepException for a wrong program, and logs its warnings. */
  public Layout(Options given) {
    try (Part part = new Part(given, null) {
      @Override
      public void takeRow(byte[][] fields) {
        read(Native.texts(fields));
      }
    }) {
      Native.describe(part.handle(), part);
    }
    options = given.replacing("kb", knowledge).replacing("input", List.of());
  }

  private void read(List<String> row) {
    switch (row.get(0)) {
      case "stream" -> streams.add(new Stream(streams.size(), row.get(1), !row.get(2).isEmpty()));
      case "attribute" -> addAttribute(last(streams), row.get(1), !row.get(2).isEmpty());
      case "location" -> last(streams).locations.add(row.get(1));
      case "branch" -> branches.add(new Branch(new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
      case "key" -> last(branches).key.add(row.get(1));
      case "output" -> last(branches).outputs.add(row.get(1));
      case "reads" -> last(branches).reads.add(row.get(1));
      case "kb" -> knowledge.add(row.get(1));
      default -> Part.LOG.warn(row.get(1).stripTrailing());
    }
  }

  private static void addAttribute(Stream stream, String name, boolean isTime) {
    if (isTime) {
      stream.timeAttribute = stream.attributes.size();
    }
    stream.attributes.add(name);
  }

  private static <T> T last(List<T> list) {
    return list.get(list.size() - 1);
  }

  /** For the tasks. */
  public Options options() {
    return options;
  }

  public List<Stream> streams() {
    return streams;
  }

  public Stream stream(String name) {
    List<String> names = streams.stream().map(Stream::name).toList();
    if (!names.contains(name)) {
      throw Errors.usage("the program has no stream '" + name + "' that reads an input",
          "its streams are " + String.join(", ", names));
    }
    return streams.get(names.indexOf(name));
  }

  List<Branch> branches() {
    return branches;
  }
}
