package operator;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;

/** The source of both sides: ticks from memory, which the subtasks take in turn. */
@SuppressWarnings("deprecation") // the simplest kind of source
final class Ticks extends RichParallelSourceFunction<Tick> {
  private static final long serialVersionUID = 1;
  private static final int BETWEEN_WATERMARKS = 20_000;

  // The job runs in this process, so its functions can share these.
  private static Tick[] held;
  static volatile Pass pass;

  static int load(Path file) throws IOException {
    try (Stream<String> rows = Files.lines(file)) {
      held = rows.skip(1).map(Tick::of).toArray(Tick[] ::new);
    }
    return held.length;
  }

  @Override
  public void run(SourceContext<Tick> context) throws InterruptedException {
    Pass own = pass;
    own.awaitStart();
    long before = Pass.processorTime();
    for (int first = 0; first < own.events; first += BETWEEN_WATERMARKS) {
      int end = Math.min(own.events, first + BETWEEN_WATERMARKS);
      for (int at = first + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(); at < end;
           at += own.parallelism) {
        context.collectWithTimestamp(held[at], held[at].time);
      }
      context.emitWatermark(new Watermark(held[end - 1].time));
    }
    own.beforeShuffle.add(Pass.processorTime() - before);
    own.awaitEnd();
  }

  @Override
  public void cancel() {}
}
