package dev.dedupscan.internal.run.session;

import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.ComparedScan;
import dev.dedupscan.internal.figures.analysis.Comparison;
import dev.dedupscan.internal.figures.fold.VolumeSelection;
import dev.dedupscan.internal.figures.targets.SavedTargets;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.internal.store.saved.Grouping;
import dev.dedupscan.internal.store.saved.SavedScanFile;
import dev.dedupscan.internal.store.saved.ScanPair;
import dev.dedupscan.report.Difference;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Compares two scans, for {@code diff} and for a rescan. */
public final class Differences {
  private Differences() {}

  /**
   * What to compare: the targets, or none for those of the older scan, and the copies to keep, or
   * 0.
   */
  public record Question(List<Target> targets, Grouping grouping, int keep) {}

  public static Difference between(
      SavedScanFile older,
      SavedScanFile newer,
      Question asked,
      Budget budget,
      RunStore.Directory home,
      Comparison.Resources resources)
      throws IOException {
    ScanPair pair =
        new ScanPair(
            asked.grouping.apply(older, home),
            asked.grouping.apply(newer, home),
            SavedTargets::isServed,
            budget);
    List<BitSet> leftOut = VolumeSelection.inEach(pair.summaries(), asked.grouping.without());
    ComparedScan before = pair.side(0, leftOut.get(0));
    List<Target> wanted =
        asked.targets.isEmpty() ? SavedTargets.of(before.summary(), pair.notes) : asked.targets;
    Set<String> named = new HashSet<>();
    return new Comparison(before, pair.side(1, leftOut.get(1)), pair.notes, resources)
        .run(wanted.stream().filter(target -> named.add(target.name())).toList(), asked.keep);
  }
}
