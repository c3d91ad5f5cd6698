package dev.dedupscan.internal.figures.fold;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.collect.Iterables;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.settings.VolumePattern;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.util.BitSet;
import java.util.List;

/** Finds the volumes that {@code --without} names: by name, by their scan's label, or by a glob. */
public final class VolumeSelection {
  private static final int NAMES_SHOWN = 5;

  private final ScanSummary scan;
  private final List<String> names;
  private final VolumeNames numbers = new VolumeNames();

  private VolumeSelection(ScanSummary scan) {
    this.scan = scan;
    require(
        scan.recording().sampling().isExact(),
        "--without needs scans that were made without sampling");
    require(
        scan.recording().volumes(),
        "--without needs scans that were made with --volumes or --catalog, or a report on several scans");
    names = scan.volumeNames();
    names.forEach(numbers::idOf);
  }

  static BitSet of(ScanSummary scan, List<String> without) {
    return inEach(List.of(scan), without).get(0);
  }

  /** The volumes of each scan. Every word must name a volume of at least one. */
  public static List<BitSet> inEach(List<ScanSummary> scans, List<String> without) {
    List<BitSet> chosen = scans.stream().map(scan -> new BitSet()).toList();
    List<VolumeSelection> selections =
        without.isEmpty() ? List.of() : scans.stream().map(VolumeSelection::new).toList();
    for (String typed : without) {
      boolean any = false;
      for (int at = 0; at < scans.size(); at++) {
        BitSet found = selections.get(at).find(typed);
        chosen.get(at).or(found);
        any |= !found.isEmpty();
      }
      if (!any) {
        throw selections.get(0).notFound(typed);
      }
    }
    return chosen;
  }

  private BitSet find(String typed) {
    VolumePattern pattern = new VolumePattern(typed);
    String word = numbers.find(typed) >= 0 ? typed : pattern.word;
    if (numbers.find(word) < 0) {
      return matching(pattern);
    }
    BitSet found = new BitSet();
    found.set(numbers.find(word));
    return found;
  }

  private InvalidSettingException notFound(String typed) {
    List<String> labels =
        scan.scans().stream()
            .map(single -> single.origin().label())
            .distinct()
            .limit(NAMES_SHOWN)
            .toList();
    return new InvalidSettingException(
        "the scan has no volume '%s'; its volumes include %s, and its labels %s. Its paths are spelled as they were scanned, such as %s.",
        typed,
        String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size()))),
        String.join(", ", labels),
        String.join(", ", Iterables.limit(scan.scans().get(0).origin().inputs(), NAMES_SHOWN)));
  }

  private BitSet matching(VolumePattern pattern) {
    BitSet found = new BitSet();
    int number = 0;
    for (ScanSummary.SingleScan single : scan.scans()) {
      String own = single.origin().label();
      // Scans that were merged without volumes are one volume, which no single label stands for.
      boolean joint = single.volumes().size() == 1 && single.volumes().get(0).startsWith(own + "+");
      boolean all = !joint && pattern.selectsScan(own);
      for (String name : single.volumes()) {
        found.set(number++, all || pattern.selects(own, name));
      }
    }
    return found;
  }
}
