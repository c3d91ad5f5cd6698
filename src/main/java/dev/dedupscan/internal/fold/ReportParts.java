package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.findings.Notes;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.List;

/** The parts of a report, as its sections add them. */
public final class ReportParts {
  /** Below this many sampled blocks, intervals are too wide to size anything by. */
  private static final int FEW_BLOCKS = 100;

  public final List<BlockSizeResult> results = new ArrayList<>();
  public final List<TargetResult> targets = new ArrayList<>();
  public final Notes notes;

  public ReportParts(Notes notes) {
    this.notes = notes;
  }

  public void noteIfFew(long sampled, double all) {
    if (sampled < FEW_BLOCKS && sampled < all) {
      notes.add(
          NoteKind.SMALL_SAMPLE,
          "A sample holds fewer than %s non-zero blocks, so go by the intervals, or scan"
              + " without sampling.",
          FEW_BLOCKS);
    }
  }

  public Report report(ScanSummary summary, boolean spotCheck) {
    Method method = summary.method(spotCheck);
    return new Report(summary.status(), summary.input(), results, targets, method, notes.texts());
  }
}
