package dev.dedupscan.internal.fold;

import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The parts of a report, as its sections add them. */
public final class ReportParts {
  /** Below this many sampled blocks, intervals are too wide to size anything by. */
  private static final int FEW_BLOCKS = 100;

  public final List<BlockSizeResult> results = new ArrayList<>();
  public final List<TargetResult> targets = new ArrayList<>();
  public final Set<String> notes;

  public ReportParts(List<String> notes) {
    this.notes = new LinkedHashSet<>(notes);
  }

  public void noteIfFew(long sampled, double all) {
    if (sampled < FEW_BLOCKS && sampled < all) {
      notes.add(
          "A sample holds fewer than "
              + FEW_BLOCKS
              + " non-zero blocks, so go by the intervals, or scan without sampling.");
    }
  }

  public Report report(Report.Status status, InputSummary input, Method method) {
    return new Report(status, input, results, targets, method, List.copyOf(notes));
  }
}
