package dev.dedupscan.internal.store.saved;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.figures.analysis.Comparison;
import dev.dedupscan.internal.run.engine.Budget;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Two saved scans, each read by itself, but with the cuts and the sampling that both have. */
public record ScanPair(Comparison.Side older, Comparison.Side newer, Notes notes) {
  public static ScanPair open(Path olderFile, Path newerFile, Budget budget) throws IOException {
    List<SavedScanFile> scans =
        List.of(
            SavedScanFile.open(olderFile, FileOpener.REAL),
            SavedScanFile.open(newerFile, FileOpener.REAL));
    Findings findings = new Findings();
    SharedCuts shared = SharedCuts.of(scans, SharedCuts.Use.COMPARED, findings);
    MergedSummary.warnOfOptions(scans, findings);
    ScanPlan first = scans.get(0).plan();
    ScanPlan second = scans.get(1).plan();
    Sampling sampling = first.sampling().coarser(second.sampling());
    if (!first.sampling().equals(second.sampling())) {
      findings.note(
          NoteKind.MERGED_SETTINGS,
          "The scans differ in sampling, so they are compared at the coarser.");
    }
    if (first.volumes() != second.volumes()) {
      findings.note(
          NoteKind.FIGURE_LEFT_OUT,
          "Figures per volume are left out, since only one of the scans was made with --volumes.");
    }
    ScanPlan plan =
        new ScanPlan(shared.cuts(), first.digest(), sampling, first.volumes() && second.volumes());
    RunBuffers buffers =
        new RunBuffers(
            budget.runBufferBytes(),
            Lists.newArrayList(Iterables.concat(first.shapes(), second.shapes())));
    return new ScanPair(
        side(scans.get(0), plan, shared.request(), buffers),
        side(scans.get(1), plan, shared.request(), buffers),
        new Notes().addAll(findings.notes()));
  }

  private static Comparison.Side side(
      SavedScanFile scan, ScanPlan plan, Request request, RunBuffers buffers) {
    ScanSummary own = scan.summary();
    ScanPlan totals = new ScanPlan(plan.cuts(), plan.digest(), plan.sampling(), false);
    return new Comparison.Side(
        new ScanSummary(totals, request, own.status(), own.findings(), own.parts()),
        new AlignedScan(scan, totals, 0, buffers),
        plan,
        new AlignedScan(scan, plan, 0, buffers));
  }
}
