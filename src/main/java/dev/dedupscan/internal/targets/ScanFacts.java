package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.findings.Inventory;
import dev.dedupscan.internal.util.Sizes;

/**
 * What a target's figures and trust depend on besides the blocks.
 *
 * @param zlibVariant whether some of the data was sized with a zlib other than the classic one
 */
public record ScanFacts(long files, long bytes, Inventory inventory, boolean zlibVariant) {
  private static final long LEAST_VOLUME = 64L * Sizes.MIB;

  /** Whether the input is taken for whole disks, and not for the files of a file system. */
  boolean isVolumes() {
    return files <= 1 || bytes / files >= LEAST_VOLUME;
  }

  /** False if release 1.0.0 read some of the files. */
  boolean hasInventory() {
    return inventory.fileCount() >= files;
  }
}
