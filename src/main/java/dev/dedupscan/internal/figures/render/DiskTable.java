package dev.dedupscan.internal.figures.render;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.DiskSummary;
import dev.dedupscan.report.FileSystemSummary;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The file systems of the disks that hold the most deleted data, and then of the largest.
 *
 * @param footnote empty if there is nothing to add
 */
record DiskTable(Table table, String footnote) {
  /** Shows about so many file systems. Returns null if there is no disk. */
  static @Nullable DiskTable of(List<DiskSummary> all, int most) {
    if (all.isEmpty()) {
      return null;
    }
    List<DiskSummary> disks = new ArrayList<>(all);
    disks.sort(
        Comparator.comparingLong(DiskSummary::deletedDataBytes)
            .thenComparingLong(DiskTable::bytesOf)
            .reversed());
    Table table = new Table("Disks", "Type", "Size", "Free", "Deleted data");
    long hidden = 0;
    int shown = 0;
    boolean approximate = false;
    for (DiskSummary disk : disks) {
      if (shown < most) {
        table.add(disk.path());
      }
      for (FileSystemSummary found : disk.fileSystems()) {
        if (shown++ < most) {
          table.add(
              "  " + found.place(),
              Cell.of(found.type()),
              Cell.size(found.bytes()),
              size(found.freeBytes(), found),
              size(found.deletedDataBytes(), found));
          approximate |= found.approximate();
        } else {
          hidden++;
        }
      }
    }
    String footnote =
        hidden == 0
            ? ""
            : "... and "
                + Numbers.count(hidden, "more file system")
                + "; JSON and CSV list them all. ";
    footnote +=
        approximate ? "* Approximate, since the file system may be mounted or unclean." : "";
    return new DiskTable(table.trimmed(), footnote.strip());
  }

  private static long bytesOf(DiskSummary disk) {
    return disk.fileSystems().stream().mapToLong(FileSystemSummary::bytes).sum();
  }

  private static Cell size(@Nullable Long bytes, FileSystemSummary found) {
    return bytes == null
        ? Cell.BLANK
        : Cell.of((found.approximate() ? "*" : "") + Sizes.format(bytes));
  }
}
