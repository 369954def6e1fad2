package semcep.flink.job;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Native;
import semcep.flink.runtime.Options;

/** The job's command line. Durations are nanoseconds, and null stands for an option that is not given. */
final class Call {
  private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?) *([kmgt]?)(?:i?b)?");

  final Configuration settings = new Configuration();
  final Path program;
  final Options options;
  String output;
  String rejects;
  Boolean skipsRejects;
  Long maxDelay;
  Long idle;
  long maxAhead = Native.duration("1h");

  private final List<Map.Entry<String, String>> forEngine = new ArrayList<>();

  Call(String... arguments) {
    if (String.join("", arguments).contains("\uFFFD")) {
      throw Errors.usage("an argument is not in the encoding of Java's locale", "set LC_ALL=C.UTF-8");
    }
    List<String> programs = new ArrayList<>();
    Deque<String> words = new ArrayDeque<>(List.of(arguments));
    while (!words.isEmpty()) {
      String word = words.pop();
      int equals = word.indexOf('=');
      if (word.equals("--close-windows")) {
        forEngine.add(Map.entry("close-windows", ""));
      } else if (word.startsWith("-D") && word.length() > 2) {
        set("-D", () -> word.substring(2));
      } else if (word.startsWith("--") && equals > 0) {
        set(word.substring(0, equals), () -> word.substring(equals + 1));
      } else if (word.startsWith("-")) {
        set(word, () -> valueOf(word, words));
      } else {
        programs.add(word);
      }
    }
    if (programs.size() != 1) {
      throw Errors.usage("name one program, not " + programs.size(), "--help shows how");
    }
    if (forEngine.stream().noneMatch(option -> option.getKey().equals("input"))) {
      throw Errors.usage("there is no input", "add --input FILE, or --input kafka://host:9092/topic");
    }
    program = Path.of(programs.get(0));
    Options all = Options.ofFile(program);
    for (Map.Entry<String, String> option : forEngine) {
      all = all.with(option.getKey(), option.getValue());
    }
    options = all;
  }

  private static String valueOf(String option, Deque<String> words) {
    if (words.isEmpty() || words.peek().startsWith("--")) {
      throw Errors.usage(option + " needs a value");
    }
    return words.pop();
  }

  private void set(String option, Supplier<String> value) {
    switch (option) {
      case "--input", "--kb", "--emit" -> forEngine.add(Map.entry(option.substring(2), value.get()));
      case "--param" -> forEngine.add(Map.entry("param", String.join("=", pair(option, value.get()))));
      case "--plan" -> forEngine.add(Map.entry("plan", plan(value.get())));
      case "--max-memory" -> forEngine.add(Map.entry("max-memory", Long.toString(size(option, value.get()))));
      case "--output" -> output = value.get();
      case "--rejects" -> rejects = value.get();
      case "--on-error" -> skipsRejects = skips(value.get());
      case "--max-delay" -> maxDelay = duration(option, value.get());
      case "--max-ahead" -> maxAhead = duration(option, value.get());
      case "--idle" -> idle = duration(option, value.get());
      case "-D" -> {
        String[] setting = pair(option, value.get());
        settings.setString(setting[0], setting[1]);
      }
      case "--checkpoint", "--checkpoint-every" -> throw Errors.usage(option + " is a setting of Flink's",
          "write -D execution.checkpointing.interval=10s -D execution.checkpointing.dir=URL");
      case "-p", "--parallelism", "--threads" -> throw Errors.usage(option + " is not an option of the job",
          "write -D parallelism.default=4");
      default -> throw Errors.usage("there is no option " + option, "--help lists the options");
    }
  }

  private static String[] pair(String option, String text) {
    if (text.indexOf('=') <= 0) {
      throw Errors.usage(option + " takes NAME=VALUE, not '" + text + "'");
    }
    return text.split("=", 2);
  }

  private static String plan(String text) {
    if (List.of("auto", "single", "two-step", "multi").contains(text)) {
      return text;
    }
    return Path.of(text).toAbsolutePath().toString();
  }

  private static boolean skips(String text) {
    if (!List.of("stop", "skip").contains(text)) {
      throw Errors.usage("--on-error cannot be '" + text + "'", "choose stop or skip");
    }
    return text.equals("skip");
  }

  private static long duration(String option, String text) {
    long nanos = Native.duration(text);
    if (nanos < 0) {
      throw Errors.usage(option + ": '" + text + "' is no duration", "write it as 500ms, 30s, 2m, 1h or 1d");
    }
    return nanos;
  }

  private static long size(String option, String text) {
    Matcher parts = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    if (parts.matches()) {
      int power = List.of("", "k", "m", "g", "t").indexOf(parts.group(2));
      long bytes = (long) (Double.parseDouble(parts.group(1)) * Math.pow(1024, power));
      if (bytes > 0) {
        return bytes;
      }
    }
    throw Errors.usage(option + ": '" + text + "' is no size", "write it as 512MB or 1.5G");
  }
}
