package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.figures.analysis.ReportFolds;
import java.io.Serializable;
import java.util.Map;

/**
 * What some reducers have found.
 *
 * @param runs for a saved scan, their merged runs by number
 */
record ReducerResult(ReportFolds folds, TaskSummary learned, Map<Integer, SortedRun> runs)
    implements Serializable {
  static byte[] sum(byte[] one, byte[] other) {
    ReducerResult sum = Serialization.unpack(one, ReducerResult.class);
    ReducerResult more = Serialization.unpack(other, ReducerResult.class);
    sum.folds.merge(more.folds);
    sum.runs.putAll(more.runs);
    sum.learned.add(more.learned);
    return Serialization.pack(sum);
  }
}
