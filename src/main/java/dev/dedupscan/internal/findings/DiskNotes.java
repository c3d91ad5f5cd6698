package dev.dedupscan.internal.findings;

import dev.dedupscan.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;

/** Says in words what the disks of a finished scan mean for its figures. */
public final class DiskNotes {
  /** Deleted data gets a warning from this fraction of a disk's used space on. */
  private static final int NOTABLE_DIVISOR = 100;

  private DiskNotes() {}

  /** {@code skipped} says whether free space was counted as holes. */
  public static void addTo(Findings findings, boolean skipped) {
    List<FoundDisk> disks = new ArrayList<>(findings.disks());
    if (disks.isEmpty()) {
      return;
    }
    disks.sort(Comparator.comparingLong(disk -> -disk.deletedDataBytes()));
    NoteKind whole = skipped ? NoteKind.COUNTED_WHOLE : NoteKind.FREE_SPACE_UNKNOWN;
    noteDeleted(findings, disks);
    long free = 0;
    int listed = 0;
    for (FoundDisk disk : disks) {

      for (FoundFileSystem found : disk.found()) {
        String name = disk.path() + " (" + found.place() + ", " + found.type() + ")";
        if (found.countedWholeBecause() != null) {
          findings.note(
              whole,
              "%s is counted whole, with any deleted data: %s.",
              name,
              found.countedWholeBecause());
        } else if (skipped && found.approximate()) {
          findings.note(
              NoteKind.FREE_SPACE_APPROXIMATE,
              "The figures for %s are approximate: it is mounted or unclean, so recent writes may count as free space.",
              name);
        } else if (!skipped && found.deletedDataBytes() == null) {
          findings.note(
              NoteKind.FREE_SPACE_UNKNOWN,
              "Disks are counted with their deleted data, which this scan did not measure. --skip-free-space leaves it out.");
        }
        free += Objects.requireNonNullElse(found.freeBytes(), 0L);
        listed++;
      }
    }
    if (skipped) {
      findings.note(
          NoteKind.FREE_SPACE_SKIPPED,
          "%s of free space and swap counts as empty, and was not read.",
          Sizes.format(free));
    }
    if (listed >= Disks.LIMIT) {
      findings.note(
          whole,
          "Only 20,000 file systems are listed. Any others may hold deleted data, be counted whole or be mounted.");
    }
  }

  /** The disk with the most comes first, and its sentence has the total and the remedy. */
  private static void noteDeleted(Findings findings, List<FoundDisk> disks) {
    long total = disks.stream().mapToLong(FoundDisk::deletedDataBytes).sum();
    boolean first = true;
    for (FoundDisk disk : disks) {
      long used = 0;
      boolean approximate = false;
      for (FoundFileSystem found : disk.found()) {
        used += found.bytes() - Objects.requireNonNullElse(found.freeBytes(), found.bytes());
        approximate |= found.approximate();
      }
      long deleted = disk.deletedDataBytes();
      if (deleted > used / NOTABLE_DIVISOR) {
        String all = deleted == total ? "" : ", of " + Sizes.format(total) + " on all disks";
        findings.note(
            NoteKind.DELETED_DATA,
            "%s%s of %s is deleted data%s.",
            approximate ? "About " : "",
            Sizes.format(deleted),
            disk.path(),
            first ? all + ". It is in the figures; --skip-free-space leaves it out" : "");
        first = false;
      }
    }
  }
}
