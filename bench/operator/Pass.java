package operator;

import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** One run of a job. Its time starts when all its tasks are ready, and ends with the last match. */
final class Pass {
  final int events;
  final int parallelism;
  final LongAdder matches = new LongAdder();
  // Processor time of the tasks' threads.
  final LongAdder beforeShuffle = new LongAdder();
  final LongAdder afterShuffle = new LongAdder();

  final CountDownLatch mayStart = new CountDownLatch(1);
  final CountDownLatch sent;
  final CountDownLatch mayEnd;
  final AtomicLong end = new AtomicLong(Long.MIN_VALUE);

  Pass(int events, int parallelism, boolean pausesAtItsEnd) {
    this.events = events;
    this.parallelism = parallelism;
    this.sent = new CountDownLatch(parallelism);
    this.mayEnd = new CountDownLatch(pausesAtItsEnd ? 1 : 0);
  }

  static long processorTime() {
    return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
  }

  void awaitStart() throws InterruptedException {
    mayStart.await();
  }

  void awaitEnd() throws InterruptedException {
    sent.countDown();
    mayEnd.await();
  }
}
