package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.fold.VolumeGroups;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.util.PackedNames;
import java.util.Arrays;
import java.util.List;

/** The volumes that two scans have in common, numbered in order of name. */
final class VolumePairs {
  static final int UNPAIRED = -1;

  /** The names in the newer scan. */
  final List<String> names = new PackedNames();

  /** For each volume that a report of the scan would show, its number among the pairs. */
  final int[] ofOlder;

  final int[] ofNewer;

  /**
   * Names are matched whole. If none is then shared and each scan had one path, they are matched
   * below that, since two snapshots of one tree are mounted in different places.
   */
  static VolumePairs of(ScanSummary older, ScanSummary newer) {
    List<String> olderNames = VolumeGroups.of(older).names(older);
    List<String> newerNames = VolumeGroups.of(newer).names(newer);
    VolumePairs whole = new VolumePairs(olderNames, "", newerNames, "");
    return whole.names.isEmpty()
        ? new VolumePairs(olderNames, root(older), newerNames, root(newer))
        : whole;
  }

  static VolumePairs none() {
    return new VolumePairs(List.of(), "", List.of(), "");
  }

  private static String root(ScanSummary scan) {
    List<String> inputs = scan.parts().get(0).origin().inputs();
    return scan.parts().size() == 1 && inputs.size() == 1 ? inputs.get(0) : "";
  }

  private VolumePairs(List<String> older, String olderRoot, List<String> newer, String newerRoot) {
    ofOlder = new int[older.size()];
    ofNewer = new int[newer.size()];
    Arrays.fill(ofOlder, UNPAIRED);
    Arrays.fill(ofNewer, UNPAIRED);
    VolumeNames known = new VolumeNames();
    int[] numbers = new int[older.size()];
    for (int volume = 0; volume < older.size(); volume++) {
      numbers[known.idOf(below(olderRoot, older.get(volume)))] = volume;
    }
    for (int volume : PackedNames.sortedOrder(newer)) {
      int match = known.find(below(newerRoot, newer.get(volume)));
      if (match >= 0 && ofOlder[numbers[match]] == UNPAIRED) {
        ofOlder[numbers[match]] = names.size();
        ofNewer[volume] = names.size();
        names.add(newer.get(volume));
      }
    }
  }

  private static String below(String root, String name) {
    return root.isEmpty() || !name.startsWith(root)
        ? name
        : "/" + name.substring(root.length()).replaceFirst("^/", "");
  }
}
