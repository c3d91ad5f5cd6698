package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.analysis.Fold;
import dev.dedupscan.report.TargetResult;
import java.util.List;

/** Sums the space on one target. It is merged only with folds from the same target. */
public interface TargetFold extends Fold<TargetFold> {
  /** Space for file data, without parity and metadata. */
  long allocatedBytes();

  /** The target's further figures, given how many files the scan read. */
  List<TargetResult.Detail> details(long files);

  default List<TargetResult.HistogramRow> histogram() {
    return List.of();
  }
}
