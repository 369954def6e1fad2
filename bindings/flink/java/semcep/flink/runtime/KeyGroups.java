package semcep.flink.runtime;

import java.util.Arrays;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/** The engine sorts events into key groups itself, so it needs a key that Flink puts into each. */
final class KeyGroups {
  private KeyGroups() {}

  /** The least key of each group. Savepoints hold state under these, so the rule must stay. */
  static int[] keys(int groups) {
    int[] keys = new int[groups];
    Arrays.fill(keys, -1);
    for (int key = 0, missing = groups; missing > 0; key++) {
      int group = groupOf(key, groups);
      if (keys[group] < 0) {
        keys[group] = key;
        missing--;
      }
    }
    return keys;
  }

  static int groupOf(int key, int groups) {
    return KeyGroupRangeAssignment.assignToKeyGroup(key, groups);
  }
}
