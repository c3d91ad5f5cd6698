package dev.dedupscan.internal.figures.fold;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.source.walk.Excludes;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/** Finds the volumes that {@code --without} names: by name, by their scan's label, or by a glob. */
final class VolumeSelection {
  private static final int NAMES_SHOWN = 5;

  private final ScanSummary scan;
  private final List<String> names;

  private VolumeSelection(ScanSummary scan) {
    this.scan = scan;
    names = scan.volumeNames();
  }

  static BitSet of(ScanSummary scan, List<String> without) {
    BitSet chosen = new BitSet();
    if (!without.isEmpty()) {
      require(
          scan.plan().sampling().isExact(),
          "--without needs scans that were made without sampling");
      require(
          scan.plan().volumes(),
          "--without needs several saved scans, or one that was made with --volumes");
      new VolumeSelection(scan).choose(without, chosen);
    }
    return chosen;
  }

  private void choose(List<String> without, BitSet chosen) {
    VolumeNames numbers = new VolumeNames();
    names.forEach(numbers::idOf);
    for (String typed : without) {
      // Shell completion adds a slash to a directory's name.
      String word = numbers.find(typed) >= 0 ? typed : typed.strip().replaceFirst("(?<=.)/+$", "");
      if (numbers.find(word) >= 0) {
        chosen.set(numbers.find(word));
        continue;
      }
      BitSet found = matching(word);
      if (found.isEmpty()) {
        List<String> labels =
            scan.parts().stream()
                .map(part -> part.origin().label())
                .distinct()
                .limit(NAMES_SHOWN)
                .toList();
        throw new InvalidSettingException(
            "the scan has no volume '%s'; its volumes include %s, and its labels %s",
            typed,
            String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size()))),
            String.join(", ", labels));
      }
      chosen.or(found);
    }
  }

  private BitSet matching(String word) {
    Predicate<String> whole = matcher(word);
    int colon = word.indexOf(':');
    Predicate<String> label = matcher(colon < 0 ? "" : word.substring(0, colon));
    Predicate<String> afterLabel = matcher(word.substring(colon + 1));
    BitSet found = new BitSet();
    int number = 0;
    for (ScanSummary.Part part : scan.parts()) {
      String own = part.origin().label();
      // Scans that were merged without volumes are one volume, which no single label stands for.
      boolean joint = part.volumes().size() == 1 && part.volumes().get(0).startsWith(own + "+");
      boolean all = !joint && whole.test(own);
      boolean labelled = label.test(own);
      for (String name : part.volumes()) {
        found.set(number++, all || whole.test(name) || labelled && afterLabel.test(name));
      }
    }
    return found;
  }

  /**
   * A word without wildcards matches only itself. A glob follows the rules of {@code --exclude}.
   */
  private static Predicate<String> matcher(String word) {
    if (!word.matches("(?s).*(\\*|\\?|\\[.+]).*")) {
      return word::equals;
    }
    Excludes glob = new Excludes("--without", List.of(word));
    return name ->
        glob.match(
            name.substring(name.lastIndexOf('/') + 1),
            true,
            () -> new Excludes.Spellings(name, name, ""));
  }
}
