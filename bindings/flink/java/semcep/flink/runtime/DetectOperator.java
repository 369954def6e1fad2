package semcep.flink.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import semcep.flink.Match;

/**
 * Detects in the key groups of one subtask. The state lives in the engine, and is copied into Flink's keyed
 * state for each checkpoint, under one key for each group.
 */
final class DetectOperator extends EngineOperator<Parcel, Match> {
  private static final long serialVersionUID = 1;

  private final String[] outputs;

  private transient Part shard; // null once it has finished
  private transient int[] keys;
  private transient KeyGroupRange range;
  private transient ValueState<byte[]> saved;
  private transient long newest;
  private transient boolean hasLastWatermark;

  DetectOperator(Options options, int keyGroups, String[] outputs, boolean skipsRejects) {
    super(options, keyGroups, skipsRejects);
    this.outputs = outputs;
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    super.initializeState(context);
    TaskInfo task = getRuntimeContext().getTaskInfo();
    if (task.getMaxNumberOfParallelSubtasks() != keyGroups) {
      throw new SuppressRestartsException(Errors.usage("the maximum parallelism was changed from " + keyGroups
          + " to " + task.getMaxNumberOfParallelSubtasks() + " after semcep's operators were added"));
    }
    keys = KeyGroups.keys(keyGroups);
    range = KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
        keyGroups, task.getNumberOfParallelSubtasks(), task.getIndexOfThisSubtask());
    saved = context.getKeyedStateStore().getState(
        new ValueStateDescriptor<>("shard", BytePrimitiveArraySerializer.INSTANCE));
  }

  @Override
  public void open() throws Exception {
    super.open();
    newest = Times.DAWN;
    byte[][] states = new byte[keyGroups][];
    for (int group : range) {
      setCurrentKey(keys[group]);
      byte[] bytes = saved.value();
      if (bytes != null) {
        GroupState state = GroupState.of(bytes);
        newest = Math.max(newest, state.newest());
        states[group] = state.shard();
      }
    }
    shard = new Part(options, this::reject) {
      @Override
      public void take(int number, long time, byte[] json) {
        output.collect(new StreamRecord<>(
            new Match(outputs[number], time, new String(json, UTF_8)), Times.toMillis(time)));
      }
    };
    Native.openShard(shard.handle(), shard, states);
  }

  @Override
  public void processElement(StreamRecord<Parcel> element) {
    Parcel parcel = element.getValue();
    newest = Math.max(newest, parcel.newest());
    if (parcel.records().length == 0) {
      return;
    }
    if (hasLastWatermark) {
      // A restart helps, since Flink forgets its watermarks and nothing has been closed.
      throw Errors.data(
          "events have come after the last watermark, which Flink sends when one input has ended and all "
              + "others are idle",
          "let no input go idle beside one that ends");
    }
    Native.take(shard.handle(), shard, KeyGroups.groupOf(parcel.key(), keyGroups), parcel.records());
  }

  /** The last watermark says that no event will come, but not that time has passed. */
  @Override
  public void processWatermark(Watermark mark) throws Exception {
    hasLastWatermark = mark.getTimestamp() == Long.MAX_VALUE;
    if (!hasLastWatermark) {
      Native.advance(shard.handle(), shard, Times.firstAfter(mark.getTimestamp()));
      super.processWatermark(mark);
    }
  }

  /**
   * Flink calls this at the end of input and for `stop --drain`, but not for a stop that is to be resumed.
   */
  @Override
  public void finish() throws Exception {
    Native.finish(shard.handle(), shard, newest);
    shard.close();
    shard = null;
    super.processWatermark(Watermark.MAX_WATERMARK);
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    byte[][] states = new byte[keyGroups][];
    Arrays.fill(states, new byte[0]);
    if (shard != null) {
      Native.save(shard.handle(), new Native.Receiver() {
        @Override
        public void take(int group, long unused, byte[] state) {
          states[group] = state;
        }

        @Override
        public void takeRow(byte[][] fields) {
          shard.takeRow(fields);
        }
      }, range.getStartKeyGroup(), range.getEndKeyGroup());
    }
    for (int group : range) {
      setCurrentKey(keys[group]);
      if (states[group].length == 0 && newest == Times.DAWN) {
        saved.clear();
      } else {
        saved.update(new GroupState(newest, states[group]).bytes());
      }
      states[group] = null;
    }
  }

  @Override
  public void close() throws Exception {
    if (shard != null) {
      shard.close();
    }
    super.close();
  }
}
