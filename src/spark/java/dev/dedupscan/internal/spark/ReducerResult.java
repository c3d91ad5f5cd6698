package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.analysis.ReportFolds;
import dev.dedupscan.internal.index.Run;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;

/**
 * What some reducers have found.
 *
 * @param account an {@link TaskSummary} as JSON
 * @param runs for a saved scan, their merged runs by number
 */
record ReducerResult(ReportFolds folds, String account, Map<Integer, Run> runs)
    implements Serializable {
  static byte[] sum(byte[] one, byte[] other) throws IOException, ClassNotFoundException {
    ReducerResult sum = Serialization.unpack(one, ReducerResult.class);
    ReducerResult more = Serialization.unpack(other, ReducerResult.class);
    sum.folds.merge(more.folds);
    sum.runs.putAll(more.runs);
    return Serialization.pack(
        new ReducerResult(sum.folds, TaskSummary.sum(sum.account, more.account), sum.runs));
  }
}
