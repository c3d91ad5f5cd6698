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
import java.util.Objects;

/** The paths of some rows, packed so that a group may have millions. */
final class RowNames {
  private final int[] rows;
  private final PackedNames names = new PackedNames();

  RowNames(ScanSummary scan, BitSet wanted) throws IOException {
    rows = wanted.stream().toArray();
    boolean labelled =
        scan.scans().stream().map(single -> single.origin().label()).distinct().count() > 1;
    int first = 0;
    for (ScanSummary.SingleScan single : scan.scans()) {
      Catalog catalog = Objects.requireNonNull(single.catalog());
      String prefix = labelled ? single.origin().label() + ":" : "";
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

  String of(int row) {
    return names.get(Arrays.binarySearch(rows, row));
  }

  List<String> sorted(ImmutableIntArray some) {
    int[] order = PackedNames.sortedOrder(Lists.transform(some.asList(), this::of));
    return Collections.unmodifiableList(
        Lists.transform(Ints.asList(order), at -> of(some.get(at))));
  }
}
