package semcep.flink.runtime;

import java.lang.ref.Cleaner;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import semcep.flink.Reject;

/** Owns a native handle. It is the receiver of its own calls, and so stays alive during them. */
abstract class Part implements Native.Receiver, AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger("semcep");
  // Flink never closes a Kafka deserializer.
  private static final Cleaner CLEANER = Cleaner.create();

  private final Consumer<Reject> onReject;
  private final Cleaner.Cleanable cleanable;
  private long handle;

  Part(Options options, Consumer<Reject> onReject) {
    long created = Native.create(options.encoded());
    this.handle = created;
    this.cleanable = CLEANER.register(this, () -> Native.destroy(created));
    this.onReject = onReject;
  }

  final long handle() {
    if (handle == 0) {
      throw new IllegalStateException("it has been closed");
    }
    return handle;
  }

  @Override
  public void takeRow(byte[][] fields) {
    List<String> row = Native.texts(fields);
    if (row.get(0).equals("note")) {
      LOG.warn(row.get(1).stripTrailing());
    } else {
      onReject.accept(new Reject(
          row.get(1), Long.parseLong(row.get(2)), Errors.withHint(row.get(3), row.get(4)), row.get(5)));
    }
  }

  @Override
  public final void close() {
    handle = 0;
    cleanable.clean();
  }
}
