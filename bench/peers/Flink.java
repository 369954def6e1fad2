package peers;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.cep.CEP;
import org.apache.flink.cep.functions.PatternProcessFunction;
import org.apache.flink.cep.pattern.Pattern;
import org.apache.flink.cep.pattern.conditions.IterativeCondition;
import org.apache.flink.cep.pattern.conditions.SimpleCondition;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.util.Collector;

/**
 * Times Flink CEP from memory, in event time. All operators are chained into one task, so no event is serialized,
 * and a filter keeps from the costly CEP operator the events that no step can take.
 */
public final class Flink {
  // The job runs in this process, so its functions can share these.
  private static Workload workload;
  private static Event[] held;
  private static long events;
  private static long matches;
  private static long start;
  private static long end;

  private Flink() {}

  private record Query(FilterFunction<Event> isRelevant, Pattern<Event, Event> pattern) {}

  private interface Link extends Serializable {
    boolean holds(Event earlier, Event event);
  }

  /** Tries the event alone first, since fetching an earlier step's event is slow. */
  private static IterativeCondition<Event> linked(FilterFunction<Event> alone, String step, Link link) {
    return new IterativeCondition<>() {
      @Override
      public boolean filter(Event event, Context<Event> context) throws Exception {
        return alone.filter(event) && link.holds(context.getEventsForPattern(step).iterator().next(), event);
      }
    };
  }

  private static Pattern<Event, Event> first(FilterFunction<Event> condition) {
    return Pattern.<Event>begin("a").where(SimpleCondition.of(condition));
  }

  private static Query query() {
    return switch (workload.name()) {
      case "star" -> new Query(e -> e.company.star, first(e -> e.company.star));
      case "seq" -> new Query(
          e -> e.company.opener || e.company.follower || e.company.closer,
          first(e -> e.company.opener)
              .followedBy("b")
              .where(SimpleCondition.of(e -> e.company.follower))
              .followedBy("c")
              .where(linked(e -> e.company.closer, "a", (a, c) -> c.volume > a.volume))
              .within(workload.window()));
      case "chain" -> new Query(
          e -> e.company.supplier || e.company.customer || e.company.bank,
          first(e -> e.company.supplier)
              .followedByAny("b")
              .where(linked(e -> e.company.customer, "a", (a, b) -> a.company.supplies(b.symbol)))
              .followedByAny("c")
              .where(linked(e -> e.company.bank, "b", (b, c) -> c.company.finances(b.symbol)))
              .within(workload.window()));
      default -> new Query(
          e -> e.is("SELL", "INTC") || e.is("BUY", "RIMM") || e.is("BUY", "QQQ"),
          first(e -> e.is("SELL", "INTC"))
              .followedByAny("b")
              .where(SimpleCondition.of(e -> e.is("BUY", "RIMM")))
              .followedByAny("c")
              .where(SimpleCondition.of(e -> e.is("BUY", "QQQ")))
              .within(workload.window()));
    };
  }

  /** The time runs from the first event until the CEP operator is closed, and so leaves out the job's start. */
  private static Event event(long number) {
    if (events++ == 0) {
      start = System.nanoTime();
    }
    return workload.enriched(held[(int) number]);
  }

  private static final class Count extends PatternProcessFunction<Event, Event> {
    private static final long serialVersionUID = 1;

    @Override
    public void processMatch(Map<String, List<Event>> match, Context context, Collector<Event> output) {
      matches++;
      output.collect(match.get("a").get(0));
    }

    @Override
    public void close() {
      end = System.nanoTime();
    }
  }

  private static Workload.Pass runJob() throws Exception {
    events = 0;
    matches = 0;
    Configuration configuration = new Configuration();
    configuration.set(PipelineOptions.OBJECT_REUSE, true);
    configuration.set(PipelineOptions.GENERIC_TYPES, false); // fails rather than fall back on Kryo
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.createLocalEnvironment(1, configuration);
    environment.setRuntimeMode(RuntimeExecutionMode.STREAMING);

    Query query = query();
    DataStream<Event> relevant =
        environment
            .fromSequence(0, held.length - 1)
            .map(Flink::event)
            .filter(query.isRelevant())
            .assignTimestampsAndWatermarks(
                WatermarkStrategy.<Event>forMonotonousTimestamps().withTimestampAssigner((e, old) -> e.time));
    CEP.pattern(DataStreamUtils.reinterpretAsKeyedStream(relevant, e -> 0), query.pattern())
        .inEventTime()
        .process(new Count())
        .sinkTo(new DiscardingSink<>());
    environment.execute();
    return new Workload.Pass(events, matches, end - start);
  }

  public static void main(String[] arguments) throws Exception {
    workload = Workload.from(arguments);
    held = workload.load();
    workload.measure("memory", Flink::runJob);
  }
}
