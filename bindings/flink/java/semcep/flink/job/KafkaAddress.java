package semcep.flink.job;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import semcep.flink.runtime.Errors;
import semcep.flink.runtime.Native;

/**
 * A URL such as kafka://user@host:9092/topic?name=value. Names with a dot are properties of the Java client.
 */
final class KafkaAddress {
  // What is promised of delivery rests on these.
  private static final Set<String> RESERVED =
      Set.of("bootstrap.servers", "group.id", "enable.auto.commit", "enable.idempotence", "transactional.id",
          "key.serializer", "value.serializer", "key.deserializer", "value.deserializer");

  final String shown; // without secrets
  final List<String> topics;
  final Properties properties = new Properties();
  private final Map<String, String> options = new HashMap<>();

  static boolean isOne(String location) {
    return location.regionMatches(true, 0, "kafka://", 0, "kafka://".length());
  }

  KafkaAddress(String url, String... known) {
    List<List<String>> rows = Native.kafkaUrl(url);
    List<String> parts = rows.get(0);
    shown = parts.get(1);
    topics = Arrays.stream(parts.get(3).split(",", -1)).distinct().toList();
    if (parts.get(2).isEmpty() || !topics.stream().allMatch(topic -> topic.matches("[\\w.-]{1,249}"))) {
      throw Errors.usage(shown + " does not name a broker and a topic", "write kafka://host:9092/topic");
    }
    properties.setProperty("bootstrap.servers", parts.get(2));
    for (List<String> row : rows.subList(1, rows.size())) {
      set(row.get(1), row.get(2), List.of(known));
    }
    if (!parts.get(4).isEmpty()) {
      logIn(parts.get(4), options.getOrDefault("password", parts.get(5)));
    }
  }

  private void set(String name, String value, List<String> known) {
    if (RESERVED.contains(name)) {
      throw Errors.usage(shown + ": " + name + " cannot be set");
    } else if (name.contains(".")) {
      properties.setProperty(name, value);
    } else if (known.contains(name) || name.equals("password")) {
      options.put(name, value);
    } else {
      throw Errors.usage(shown + " has no option '" + name + "'",
          "it takes " + String.join(", ", known)
              + ", and those properties of Kafka's Java client that have a dot");
    }
  }

  private void logIn(String user, String password) {
    properties.putIfAbsent("security.protocol", "SASL_SSL");
    properties.putIfAbsent("sasl.mechanism", "PLAIN");
    String module = properties.getProperty("sasl.mechanism").startsWith("SCRAM") ? "scram.ScramLoginModule"
                                                                                 : "plain.PlainLoginModule";
    properties.putIfAbsent("sasl.jaas.config",
        "org.apache.kafka.common.security." + module + " required username=" + quoted(user)
            + " password=" + quoted(password) + ";");
  }

  private static String quoted(String text) {
    return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  /** Of any one topic. It fails unless the brokers have them all; `verb` is for that message. */
  int mostPartitions(String verb) {
    try (Admin admin = Admin.create(properties)) {
      return admin.describeTopics(topics)
          .allTopicNames()
          .get()
          .values()
          .stream()
          .mapToInt(topic -> topic.partitions().size())
          .max()
          .orElseThrow();
    } catch (ExecutionException | KafkaException error) {
      boolean isMissing =
          ExceptionUtils.findThrowable(error, UnknownTopicOrPartitionException.class).isPresent();
      Throwable cause = error.getCause() == null ? error : error.getCause();
      throw Errors.data(
          "cannot " + verb + " " + shown + ": " + (isMissing ? "a topic does not exist" : cause.getMessage()),
          "");
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw Errors.data("interrupted while asking " + shown, "");
    }
  }

  /** Null if it is absent. */
  String option(String name) {
    return options.get(name);
  }

  /** The first choice is the default. */
  String choice(String name, String... choices) {
    String value = options.getOrDefault(name, choices[0]);
    if (!List.of(choices).contains(value)) {
      throw Errors.usage(
          shown + ": " + name + " cannot be '" + value + "'", "choose from: " + String.join(", ", choices));
    }
    return value;
  }
}
