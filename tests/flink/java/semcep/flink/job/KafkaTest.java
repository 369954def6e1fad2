package semcep.flink.job;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import semcep.flink.SemcepException;

/** The shipped job on a real broker. */
@EnabledIfEnvironmentVariable(
    named = "KAFKA_ADDRESS", matches = ".+", disabledReason = "flink_test.py starts the broker")
final class KafkaTest {
  private static final String ADDRESS = System.getenv("KAFKA_ADDRESS");

  @TempDir Path folder;

  private static String create(String topic, int partitions) throws Exception {
    try (Admin admin = Admin.create(Map.<String, Object>of("bootstrap.servers", ADDRESS))) {
      admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1))).all().get();
    }
    return "kafka://" + ADDRESS + "/" + topic;
  }

  private static void send(String topic, int partition, List<String> messages) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", ADDRESS, "max.in.flight.requests.per.connection", 1);
    try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      messages.forEach(message -> producer.send(new ProducerRecord<>(topic, partition, null, message)));
    }
  }

  /** The rows from one share of the market to another, each below its header. */
  private static void send(Market market, double from, double to) {
    for (int partition = 0; partition < Market.TICK_FILES; partition++) {
      List<String> rows = market.ticks.get(partition);
      send("ticks", partition,
          rows.subList((int) (from * rows.size()), (int) (to * rows.size()))
              .stream()
              .map(row -> Market.HEADER + "\n" + row)
              .toList());
    }
    send("news", 0, market.news.subList((int) (from * market.news.size()), (int) (to * market.news.size())));
  }

  @Test
  void fromTopicsToATopicAcrossASavepoint() throws Exception {
    Market market = new Market(folder, 4000);
    String[] arguments = {Market.PROGRAM, "--input", "ticks=" + create("ticks", Market.TICK_FILES), "--input",
        "news=" + create("news", 1), "--kb", market.path("companies.ttl"), "--max-delay", "200ms",
        "--on-error", "stop", "--output", create("matches", 1), "-Dexecution.checkpointing.interval=1s",
        "-Dexecution.checkpointing.dir=" + folder.toUri(), "-Drestart-strategy.type=none"};
    List<String> expected = Market.semcep("run", market.arguments());
    List<String> found = new ArrayList<>();
    Map<String, Object> settings = Map.of(
        "bootstrap.servers", ADDRESS, "isolation.level", "read_committed", "auto.offset.reset", "earliest");
    try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(List.of(new TopicPartition("matches", 0)));
      Runnable read = () -> consumer.poll(Duration.ofMillis(100)).forEach(message -> {
        assertEquals(Market.eventOf(message.value()), message.key());
        found.add(message.value());
      });

      send(market, 0, 0.5);
      JobID first = Cluster.submit(Cluster.job(2, arguments));
      Cluster.await(first, () -> {
        read.run();
        return found.size() > expected.size() / 4;
      });
      String savepoint =
          Cluster.FLINK
              .stopWithSavepoint(first, folder.toUri().toString(), false, SavepointFormatType.CANONICAL)
              .get();
      Cluster.awaitEnd(first);

      // Every partition passes the market's end, and so has been read once a match of that time is there.
      send(market, 0.5, 1);
      String end = "{\"@time\": \"2020-01-01T00:00:00Z\"}";
      for (int partition = 0; partition < Market.TICK_FILES; partition++) {
        send("ticks", partition, List.of(end));
      }
      send("news", 0, List.of(end));
      Files.writeString(folder.resolve("news.jsonl"), String.join("\n", market.news) + "\n" + end + "\n");
      List<String> all = Market.semcep("run", market.arguments());
      JobID second = Cluster.submit(
          Cluster.job(3, Market.joined(arguments, "-Dexecution.state-recovery.path=" + savepoint)));
      Cluster.await(second, () -> {
        read.run();
        return found.size() >= all.size();
      });
      Cluster.FLINK.cancelJob(second).get();
      Market.assertSameMatches(all, found);
    }
  }

  @Test
  void aBacklogWithBadMessagesIsReadWithALogin() throws Exception {
    create("mixed", 1);
    send("mixed", 0,
        List.of("1400000000,1", "broken", "{\"time\": \"2200-01-01T00:00:00Z\", \"price\": 2}", "price,time",
            "price,time\n3,1400000001", "1400000002,4"));
    Path program = Files.writeString(folder.resolve("each.cep"),
        "STREAM s (time TIMESTAMP, price INTEGER) EVENT Each { MATCH s SELECT s.price AS price }");
    String url = "kafka://" + System.getenv("KAFKA_SECURE_ADDRESS")
        + "/mixed?end=latest&ssl.truststore.type=PEM&ssl.truststore.location="
        + System.getenv("KAFKA_CERTIFICATE");
    Cluster.run(
        2, program.toString(), "--input", url, "--output", folder + "/out", "--rejects", folder + "/rejects");
    assertEquals(List.of("1}", "3}", "4}"),
        Market.linesIn(folder + "/out").stream().map(match -> match.split("\"price\":")[1]).toList());
    assertEquals(List.of("1", "2", "3"),
        Market.linesIn(folder + "/rejects")
            .stream()
            .map(reject -> reject.split("[:,]")[3])
            .sorted()
            .toList());

    String absent = assertThrows(SemcepException.class,
        () -> Cluster.job(1, program.toString(), "--input", url.replace("/mixed", "/absent")))
                        .getMessage();
    assertTrue(absent.contains("does not exist"), absent);
    assertFalse(absent.contains(System.getenv("KAFKA_SECURE_ADDRESS")), absent);

    String[] toNowhere = {program.toString(), "--input", url, "--output", "kafka://" + ADDRESS + "/nowhere"};
    String nowhere = assertThrows(SemcepException.class, () -> Cluster.job(1, toNowhere)).getMessage();
    assertTrue(nowhere.contains("cannot write") && nowhere.contains("does not exist"), nowhere);
  }
}
