package semcep.flink.runtime;

import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import semcep.flink.Reject;
import semcep.flink.SemcepException;

/** What the operators on both sides of the shuffle have in common. */
abstract class EngineOperator<I, O>
    extends AbstractStreamOperator<O> implements OneInputStreamOperator<I, O> {
  private static final long serialVersionUID = 1;

  static final OutputTag<Reject> REJECTS = new OutputTag<>("rejects", Types.POJO(Reject.class));

  final Options options;
  final int keyGroups;
  private final boolean skipsRejects;
  private transient Counter rejects;

  EngineOperator(Options options, int keyGroups, boolean skipsRejects) {
    this.options = options;
    this.keyGroups = keyGroups;
    this.skipsRejects = skipsRejects;
  }

  static SemcepException inBatchMode() {
    return Errors.usage(
        "semcep cannot run in Flink's batch mode, which sorts events by key and has no watermarks",
        "set execution.runtime-mode to STREAMING; bounded inputs still end");
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    // The client cannot know what the mode AUTOMATIC will choose.
    if (getContainingTask().getEnvironment().getJobType() == JobType.BATCH) {
      throw new SuppressRestartsException(inBatchMode());
    }
    rejects = getMetricGroup().counter("rejects");
  }

  /** A restart would only meet the event again. */
  final void reject(Reject reject) {
    rejects.inc();
    if (!skipsRejects) {
      throw new SuppressRestartsException(Errors.data(reject.toString(), ""));
    }
    if (rejects.getCount() == 1) {
      Part.LOG.warn("skipping rejects, of which this task's first is {}", reject);
    }
    output.collect(REJECTS, new StreamRecord<>(reject));
  }
}
