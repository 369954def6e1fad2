package semcep.flink.runtime;

import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import semcep.flink.Reject;

/**
 * Enriches and filters the events of one input, a batch at a time, and sends the rest in parcels. A batch
 * never outlasts a watermark or a checkpoint's barrier.
 */
final class RouteOperator<T> extends EngineOperator<T, Parcel> {
  private static final long serialVersionUID = 1;
  private static final int BATCH_BYTES = 512 << 10;
  private static final int SUBTASK_BITS = 16;

  private final Packer<T> packer;
  private final boolean tellsRejects; // every branch finds the same ones

  private transient Part router;
  private transient int[] keys;
  private transient Batch batch;
  private transient Packer.Packing<T> packing;
  private transient long firstInTime;
  private transient long newest;
  // Not a union state, with which Flink takes no checkpoint once a subtask has finished.
  private transient ListState<Long> savedNewest;

  RouteOperator(
      Options options, int keyGroups, Packer<T> packer, boolean skipsRejects, boolean tellsRejects) {
    super(options, keyGroups, skipsRejects);
    this.packer = packer;
    this.tellsRejects = tellsRejects;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    savedNewest =
        context.getOperatorStateStore().getListState(new ListStateDescriptor<>("newest-1", Types.LONG));
    firstInTime = Times.DAWN;
    newest = Times.DAWN;
    for (long time : savedNewest.get()) {
      newest = Math.max(newest, time);
    }
    // Events come after those of a restored checkpoint, even if their source has moved to an earlier subtask.
    long restored = context.getRestoredCheckpointId().orElse(0);
    batch = new Batch();
    packing = packer.open(
        batch, restored << SUBTASK_BITS | getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  public void open() throws Exception {
    super.open();
    keys = KeyGroups.keys(keyGroups);
    router = new Part(options, this::tell) {
      @Override
      public void take(int keyGroup, long unused, byte[] records) {
        output.collect(new StreamRecord<>(new Parcel(keys[keyGroup], records, Times.DAWN)));
      }
    };
    Native.openRouter(router.handle(), router, keyGroups);
  }

  @Override
  public void processElement(StreamRecord<T> element) {
    packing.pack(element);
    if (batch.size >= BATCH_BYTES || !batch.rejects.isEmpty()) {
      flush();
    }
  }

  @Override
  public void processWatermark(Watermark mark) throws Exception {
    flush();
    firstInTime = Times.firstAfter(mark.getTimestamp());
    super.processWatermark(mark);
  }

  @Override
  public void processWatermarkStatus(WatermarkStatus status) throws Exception {
    flush();
    super.processWatermarkStatus(status);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    flush();
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    savedNewest.update(List.of(newest));
  }

  /** The clock ends at the newest event of all, also in key groups that never got it. */
  @Override
  public void finish() {
    flush();
    for (int key : keys) {
      output.collect(new StreamRecord<>(new Parcel(key, new byte[0], newest)));
    }
  }

  @Override
  public void close() throws Exception {
    if (router != null) {
      router.close();
    }
    super.close();
  }

  private void flush() {
    newest = Math.max(newest, batch.newest);
    if (batch.size > 0) {
      newest = Math.max(newest, Native.route(router.handle(), router, batch.bytes, batch.size, firstInTime));
      batch.size = 0;
    }
    batch.rejects.forEach(this::tell);
    batch.rejects.clear();
  }

  private void tell(Reject reject) {
    if (tellsRejects) {
      reject(reject);
    }
  }
}
