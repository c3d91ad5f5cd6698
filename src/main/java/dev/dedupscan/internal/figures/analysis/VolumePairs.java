package dev.dedupscan.internal.figures.analysis;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.model.ComparedScan;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.util.PackedNames;
import dev.dedupscan.internal.figures.fold.VolumeGroups;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** The volumes that two scans have in common, numbered in order of name. */
final class VolumePairs {
  static final int UNPAIRED = -1;

  /** The names in the newer scan. */
  final List<String> names = new PackedNames();

  /** For each volume that a report of the scan would show, its number among the pairs. */
  final int[] ofOlder;

  final int[] ofNewer;

  final VolumeGroups olderGroups;
  final VolumeGroups newerGroups;

  /**
   * Merged scans are matched by label and name. Otherwise names are matched whole. If none is then
   * shared and each scan had one path, they are matched below that, since two snapshots of one tree
   * are mounted in different places.
   */
  static VolumePairs of(ComparedScan olderSide, ComparedScan newerSide) {
    ScanSummary older = olderSide.summary();
    ScanSummary newer = newerSide.summary();
    VolumeGroups olderGroups = VolumeGroups.of(older);
    VolumeGroups newerGroups = VolumeGroups.of(newer);
    List<String> olderNames = olderGroups.names(older);
    List<String> newerNames = newerGroups.names(newer);
    BiFunction<List<String>, List<String>, VolumePairs> byKeys =
        (olderKeys, newerKeys) ->
            new VolumePairs(
                olderKeys,
                newerKeys,
                newerNames,
                olderGroups,
                newerGroups,
                newerGroups.wholeIn(newerSide.without()));
    VolumePairs pairs = none();
    if (older.scans().size() + newer.scans().size() > 2
        && !older.scans().get(0).grouped()
        && !newer.scans().get(0).grouped()) {
      pairs = byKeys.apply(labelled(older), labelled(newer));
    }
    if (pairs.names.isEmpty()) {
      pairs = byKeys.apply(olderNames, newerNames);
    }
    return pairs.names.isEmpty()
        ? byKeys.apply(belowRoot(older, olderNames), belowRoot(newer, newerNames))
        : pairs;
  }

  /** How many of a scan's volumes have no partner, apart from those that are left out. */
  static int countUnpaired(int[] pairs, VolumeGroups groups, ComparedScan scan) {
    BitSet leftOut = groups.wholeIn(scan.without());
    return (int)
        IntStream.range(0, pairs.length)
            .filter(volume -> pairs[volume] == UNPAIRED && !leftOut.get(volume))
            .count();
  }

  private static List<String> labelled(ScanSummary scan) {
    List<String> keys = new PackedNames();
    scan.scans()
        .forEach(
            single ->
                single.volumes().forEach(name -> keys.add(single.origin().label() + ":" + name)));
    return keys;
  }

  static VolumePairs none() {
    return new VolumePairs(
        List.of(),
        List.of(),
        List.of(),
        VolumeGroups.apart(0),
        VolumeGroups.apart(0),
        new BitSet());
  }

  private static List<String> belowRoot(ScanSummary scan, List<String> names) {
    List<String> inputs = scan.scans().get(0).origin().inputs();
    return scan.scans().size() == 1 && inputs.size() == 1
        ? Lists.transform(names, name -> below(inputs.get(0), name))
        : names;
  }

  /** Pairs the volumes whose keys are equal. */
  private VolumePairs(
      List<String> older,
      List<String> newer,
      List<String> newerNames,
      VolumeGroups olderGroups,
      VolumeGroups newerGroups,
      BitSet leftOut) {
    this.olderGroups = olderGroups;
    this.newerGroups = newerGroups;
    ofOlder = new int[older.size()];
    ofNewer = new int[newer.size()];
    Arrays.fill(ofOlder, UNPAIRED);
    Arrays.fill(ofNewer, UNPAIRED);
    VolumeNames known = new VolumeNames();
    int[] numbers = new int[older.size()];
    for (int volume = 0; volume < older.size(); volume++) {
      numbers[known.idOf(older.get(volume))] = volume;
    }
    for (int volume : PackedNames.sortedOrder(newerNames)) {
      int match = known.find(newer.get(volume));
      if (match >= 0 && !leftOut.get(volume) && ofOlder[numbers[match]] == UNPAIRED) {
        ofOlder[numbers[match]] = names.size();
        ofNewer[volume] = names.size();
        names.add(newerNames.get(volume));
      }
    }
  }

  private static String below(String root, String name) {
    return !name.startsWith(root)
        ? name
        : "/" + name.substring(root.length()).replaceFirst("^/", "");
  }
}
