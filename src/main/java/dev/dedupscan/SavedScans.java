package dev.dedupscan;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.ComparedScan;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.figures.analysis.Comparison;
import dev.dedupscan.internal.figures.analysis.ReportFolds;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import dev.dedupscan.internal.figures.fold.VolumeSelection;
import dev.dedupscan.internal.figures.targets.SavedTargets;
import dev.dedupscan.internal.figures.targets.Sweep;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.internal.store.saved.MergedScans;
import dev.dedupscan.internal.store.saved.SavedScanWriter;
import dev.dedupscan.internal.store.saved.ScanPair;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Saved scans taken together, as if one scan had read all their data. Immutable: each {@code with}
 * method returns a changed copy.
 *
 * <pre>{@code
 * Report report = SavedScans.of(List.of(host1, host2)).withTargets("vdo").report();
 * }</pre>
 *
 * <p>A file that is damaged or newer, that does not go with the others, or that repeats a scan or
 * its files is refused with an {@link IOException} that names it.
 */
public final class SavedScans {
  private static final int MOST_COPIES = 100_000;

  private final List<Path> files;
  private final List<Target> targets;
  private final List<String> without;
  private final Budget budget;
  private final List<Path> spillDirectories;
  private final ScanListener listener;
  private final boolean allowOverlap;

  private SavedScans(
      List<Path> files,
      List<Target> targets,
      List<String> without,
      Budget budget,
      List<Path> spillDirectories,
      ScanListener listener,
      boolean allowOverlap) {
    this.allowOverlap = allowOverlap;
    this.files = files;
    this.targets = targets;
    this.without = without;
    this.budget = budget;
    this.spillDirectories = spillDirectories;
    this.listener = listener;
  }

  /**
   * Names the files. They are read by {@link #report}, {@link #mergeInto} and {@link #difference}.
   */
  public static SavedScans of(List<Path> files) {
    Budget budget = Budget.forMerging(Budget.defaultBytes(), Budget.defaultThreads());
    return new SavedScans(
        List.copyOf(files), List.of(), List.of(), budget, List.of(), ScanListener.NONE, false);
  }

  /**
   * Reports on these storage targets instead of those that the first scan was made with. A name may
   * be a sweep, as for {@link ScanSettings.Builder#targets}.
   */
  public SavedScans withTargets(String... names) {
    List<Target> parsed = Sweep.parseAll(List.of(names));
    return new SavedScans(files, parsed, without, budget, spillDirectories, listener, allowOverlap);
  }

  /**
   * Has a report say what deleting these volumes together would free, and a difference leave them
   * out of both scans. Each is a name, a scan's label or a glob.
   */
  public SavedScans without(String... volumes) {
    return new SavedScans(
        files, targets, List.of(volumes), budget, spillDirectories, listener, allowOverlap);
  }

  /**
   * Whether to join scans that have read the same files, which then count as duplicates. A
   * difference always allows it.
   */
  public SavedScans withOverlap(boolean allow) {
    return new SavedScans(files, targets, without, budget, spillDirectories, listener, allow);
  }

  /** Merges within this memory budget, on at most so many threads. */
  public SavedScans withResources(long memoryBytes, int threads) {
    Budget changed = Budget.forMerging(memoryBytes, Budget.checkThreads("threads", threads));
    return new SavedScans(
        files, targets, without, changed, spillDirectories, listener, allowOverlap);
  }

  /**
   * Keeps intermediate runs here. Only a merge of more files than can be open at once makes any.
   */
  public SavedScans withSpillDirectories(Path... directories) {
    return new SavedScans(
        files, targets, without, budget, List.of(directories), listener, allowOverlap);
  }

  /** Tells this listener of progress and warnings. */
  public SavedScans withListener(ScanListener progress) {
    return new SavedScans(
        files,
        targets,
        without,
        budget,
        spillDirectories,
        Objects.requireNonNull(progress),
        allowOverlap);
  }

  /** Reads the files through and returns their joint report. */
  public Report report() throws IOException {
    try (SpillArea spillArea = spillArea()) {
      Budget fitted = budget.withinOpenFiles(files.size());
      MergedScans merged =
          new MergedScans(
              files,
              new MergedScans.Rules(!without.isEmpty(), allowOverlap),
              SavedTargets::isServed,
              fitted,
              spillArea,
              FileOpener.REAL,
              listener);
      ScanSummary summary = merged.summary;
      Notes notes = new Notes();
      List<Target> wanted = targets.isEmpty() ? SavedTargets.of(summary, notes) : targets;
      ReportPlan reportPlan = ReportPlan.of(summary, wanted, without, merged);
      return ReportFolds.run(
              summary, merged, reportPlan, fitted.threads(), budget.totalBytes() / 2, listener)
          .report(summary, notes);
    }
  }

  /** Compares the two files, of which the older comes first. */
  public Difference difference() throws IOException {
    return compare(0);
  }

  /** The same, and projects the space for from 1 to 100,000 retained copies. */
  public Difference difference(int keep) throws IOException {
    require(
        keep >= 1 && keep <= MOST_COPIES,
        "the copies to keep must be from 1 to 100,000, not %s",
        keep);
    return compare(keep);
  }

  private Difference compare(int keep) throws IOException {
    require(
        files.size() == 2,
        "a difference takes two saved scans, the older first, not %s",
        files.size());
    Budget fitted = budget.withinOpenFiles(2 * files.size());
    ScanPair pair = new ScanPair(files.get(0), files.get(1), SavedTargets::isServed, fitted);
    List<BitSet> leftOut = VolumeSelection.inEach(pair.summaries(), without);
    ComparedScan older = pair.side(0, leftOut.get(0));
    List<Target> wanted =
        targets.isEmpty() ? SavedTargets.of(older.summary(), pair.notes) : targets;
    Set<String> named = new HashSet<>();
    Comparison.Resources resources =
        new Comparison.Resources(fitted.threads(), budget.totalBytes() / 2, listener);
    return new Comparison(older, pair.side(1, leftOut.get(1)), pair.notes, resources)
        .run(wanted.stream().filter(target -> named.add(target.name())).toList(), keep);
  }

  /**
   * Writes one saved scan that stands for them all. An existing file is replaced only if it is
   * empty or a saved scan. It may be one of them, if the merge loses nothing that it holds.
   *
   * @return the worst status among the scans
   */
  public Report.Status mergeInto(Path file) throws IOException {
    AtomicFile.checkWritable(file, SavedScanWriter.KIND);
    try (SpillArea spillArea = spillArea()) {
      Budget fitted = budget.withinOpenFiles(files.size());
      MergedScans merged =
          new MergedScans(
              files,
              new MergedScans.Rules(false, allowOverlap),
              SavedTargets::isServed,
              fitted,
              spillArea,
              FileOpener.REAL,
              listener);
      merged.checkReplaceable(file);
      SavedScanWriter.write(file, merged.summary, merged, fitted, FileOpener.REAL, listener);
      return merged.summary.status();
    }
  }

  private SpillArea spillArea() {
    SpillArea area = new SpillArea(spillDirectories, listener::onWarning);
    area.clearAbandoned(listener::onWarning);
    return area;
  }
}
