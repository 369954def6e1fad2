package semcep.flink.job;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.streaming.api.functions.source.legacy.RichParallelSourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;

/** A source with no state. Its subtasks take the events in turn; a Long among them is a watermark for all. */
@SuppressWarnings("deprecation") // the simplest kind of source
final class Shelf<T> extends RichParallelSourceFunction<T> {
  private static final long serialVersionUID = 1;

  static final AtomicInteger WAITING = new AtomicInteger();

  private final ArrayList<Object> items;
  private volatile boolean waits;

  Shelf(List<?> items, boolean waitsAtItsEnd) {
    this.items = new ArrayList<>(items);
    this.waits = waitsAtItsEnd;
  }

  @Override
  @SuppressWarnings("unchecked")
  public void run(SourceContext<T> context) throws InterruptedException {
    int subtasks = getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks();
    for (int at = 0; at < items.size(); at++) {
      if (items.get(at) instanceof Long watermark) {
        context.emitWatermark(new Watermark(watermark));
      } else if (at % subtasks == getRuntimeContext().getTaskInfo().getIndexOfThisSubtask()) {
        context.collect((T) items.get(at));
      }
    }
    WAITING.addAndGet(waits ? 1 : 0);
    while (waits) {
      Thread.sleep(10);
    }
  }

  @Override
  public void cancel() {
    waits = false;
  }
}
