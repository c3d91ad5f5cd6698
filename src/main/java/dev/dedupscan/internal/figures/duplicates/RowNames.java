package dev.dedupscan.internal.figures.duplicates;

import com.google.common.collect.Lists;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.PackedNames;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** The paths of some rows, packed so that a group may have millions. */
final class RowNames {
  private final int[] rows;
  private final PackedNames names = new PackedNames();

  RowNames(ScanSummary scan, BitSet wanted) throws IOException {
    rows = wanted.stream().toArray();
    boolean labelled =
        scan.scans().stream().map(single -> single.origin().label()).distinct().count() > 1;
    boolean numbered = mayRepeatNames(scan);
    int first = 0;
    int scans = 0;
    for (ScanSummary.SingleScan single : scan.scans()) {
      Catalog catalog = Objects.requireNonNull(single.catalog());
      String label = single.origin().label() + (numbered ? "#" + ++scans : "");
      String prefix = labelled || numbered ? label + ":" : "";
      int offset = first;
      catalog.forEach(
          (number, row) -> {
            if (wanted.get(offset + number)) {
              names.add(prefix + row.place.name());
            }
          });
      first += catalog.rows();
    }
  }

  /** Whether two scans with one label have the same argument, or one below another. */
  private static boolean mayRepeatNames(ScanSummary scan) {
    NavigableSet<String> earlier = new TreeSet<>();
    for (ScanSummary.SingleScan single : scan.scans()) {
      List<String> own =
          single.origin().inputs().stream()
              .map(
                  input ->
                      single.origin().label() + ":" + (input.endsWith("/") ? input : input + "/"))
              .toList();
      for (String folder : own) {
        String next = earlier.ceiling(folder);
        if (next != null && next.startsWith(folder)
            || IntStream.rangeClosed(1, folder.length())
                .anyMatch(end -> earlier.contains(folder.substring(0, end)))) {
          return true;
        }
      }
      earlier.addAll(own);
    }
    return false;
  }

  String of(int row) {
    return names.get(Arrays.binarySearch(rows, row));
  }

  List<String> sorted(ImmutableIntArray some) {
    int[] order = PackedNames.sortedOrder(Lists.transform(some.asList(), this::of));
    return Collections.unmodifiableList(
        Lists.transform(Ints.asList(order), at -> of(some.get(at))));
  }
}
