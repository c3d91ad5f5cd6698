package dev.dedupscan.internal.figures.render;

import dev.dedupscan.report.ImageBase;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Says which volumes hold the bases of disk images, whose bytes count in other volumes. */
final class BaseVolumes {
  private final Map<String, List<String>> clones = new HashMap<>();
  private final List<Origin> scans;

  BaseVolumes(Report report) {
    scans = report.method().scans();
    for (ImageBase base : report.input().bases()) {
      clones.computeIfAbsent(base.volume(), first -> new ArrayList<>()).addAll(base.clones());
    }
  }

  /** Some images that are built on a disk in this volume, or null if there are none. */
  @Nullable List<String> clonesOf(String volume) {
    String own = volume;
    for (int i = 0; i < scans.size() && !clones.isEmpty() && !clones.containsKey(own); i++) {
      // Where merged scans have a name in common, it is led by their label.
      String label = scans.get(i).label() + ":";
      own = volume.startsWith(label) ? volume.substring(label.length()) : volume;
    }
    List<String> found = clones.get(own);
    return found == null ? null : List.copyOf(new TreeSet<>(found));
  }
}
