package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.findings.Inventory;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Serializable;
import java.util.List;

/**
 * The raw space of a pool's metadata, with parity. ZFS compresses it, so each size here is the
 * average that real pools showed after compression.
 */
record ZfsMetadata(ZfsLayout layout, int blockSize, boolean fastDedup) implements Serializable {
  /** A file system's metadata has two copies, and the pool's own has three. */
  private static final int COPIES = 2;

  private static final int POOL_COPIES = 3;

  /** An empty pool has so many small blocks, copies included. */
  private static final int FIXED_BLOCKS = 100;

  private static final int FIXED_BLOCK_BYTES = 1000;

  private static final int DNODES_PER_BLOCK = 32;
  private static final int DNODE_BLOCK_BYTES = 2900;

  private static final int POINTERS_PER_BLOCK = 1024;
  private static final int EMPTY_INDIRECT_BYTES = 600;
  private static final int POINTER_BYTES = 42;

  /**
   * The data of a sparse file is taken to lie together, so many blocks under one indirect block.
   */
  private static final int SPARSE_POINTERS_PER_BLOCK = 256;

  /** A directory of at most 2 to this power in the inventory's measure lies in its own pointer. */
  private static final int EMBEDDED_LISTING_BITS = 6;

  private static final int EMPTY_LISTING_BYTES = 50;

  /** The share of directories that take a block, where their names are not known. */
  private static final double USUALLY_STORED = 0.45;

  private static final int TABLE_BLOCK_BYTES = 12_500;
  private static final int EMPTY_TABLE_BLOCKS = 4;
  private static final int CLASSIC_ENTRIES_PER_BLOCK = 92;

  /** Fast dedup has smaller entries, and keeps the recent ones in a log, where they lie closer. */
  private static final int FAST_ENTRIES_PER_BLOCK = 135;

  // What is supposed of a scan that has no inventory.
  private static final int FILES_PER_DIRECTORY = 10;
  private static final int POINTERS_PER_LARGE_FILE = 6;

  private static final int LARGE_BLOCK = 128 * Sizes.KIB;

  /**
   * It never falls as either count rises.
   *
   * @param pointers the blocks of all files, without holes
   * @param tableEntries 0 without dedup
   */
  long rawBytes(ScanFacts scan, long pointers, long tableEntries) {
    Inventory inventory = scan.inventory();
    double unknown =
        inventory.directoryCount() > 0
            ? 0
            : (double) (scan.files() - inventory.fileCount()) / FILES_PER_DIRECTORY;
    double objects = scan.files() + inventory.directoryCount() + unknown;
    double perCopy =
        objects / DNODES_PER_BLOCK * block(DNODE_BLOCK_BYTES)
            + directories(inventory.listings(), unknown)
            + indirectBlocks(scan, pointers);
    double tableBlocks =
        (double) tableEntries / (fastDedup ? FAST_ENTRIES_PER_BLOCK : CLASSIC_ENTRIES_PER_BLOCK);
    double table =
        tableEntries == 0 ? 0 : (EMPTY_TABLE_BLOCKS + tableBlocks) * block(TABLE_BLOCK_BYTES);
    double all = COPIES * perCopy + POOL_COPIES * table + FIXED_BLOCKS * block(FIXED_BLOCK_BYTES);
    return Sizes.roundUp(Math.round(all), layout.sector());
  }

  private double directories(List<Inventory.SizeClass> listings, double others) {
    double bytes = others * USUALLY_STORED * block(EMPTY_LISTING_BYTES);
    for (Inventory.SizeClass size : listings) {
      if (size.bits() > EMBEDDED_LISTING_BITS) {
        bytes += size.count() * block(EMPTY_LISTING_BYTES + size.meanBytes());
      }
    }
    return bytes;
  }

  /** Every file of more than one block has at least one. */
  private double indirectBlocks(ScanFacts scan, long pointers) {
    if (!scan.hasInventory()) {
      double beyondFirst = (double) Math.max(0, pointers - scan.files());
      double files = Math.min((double) scan.files(), beyondFirst / POINTERS_PER_LARGE_FILE);
      return files == 0 ? 0 : files * indirectBlocks(beyondFirst / files + 1, 1);
    }
    double slots = 0;
    double smallFiles = 0;
    for (Inventory.SizeClass size : scan.inventory().files()) {
      slots += isLarge(size) ? size.count() * slotsPerFile(size) : 0;
      smallFiles += isLarge(size) ? 0 : (double) Math.min(size.count(), size.bytes());
    }
    double bytes = 0;
    for (Inventory.SizeClass size : scan.inventory().files()) {
      if (isLarge(size)) {
        double filled = Math.min(1, Math.max(0, pointers - smallFiles) / slots);
        bytes += size.count() * indirectBlocks(slotsPerFile(size), filled);
      }
    }
    return bytes;
  }

  private boolean isLarge(Inventory.SizeClass size) {
    return size.bits() > Integer.numberOfTrailingZeros(blockSize);
  }

  private double slotsPerFile(Inventory.SizeClass size) {
    return Math.ceil(size.meanBytes() / blockSize);
  }

  /** Those of one file, of whose slots for blocks a share is filled. */
  private double indirectBlocks(double slots, double filled) {
    double pointers = slots * filled;
    double blocks =
        Math.min(
            Math.ceil(slots / POINTERS_PER_BLOCK),
            Math.max(1, pointers / SPARSE_POINTERS_PER_BLOCK));
    double lowest = blocks * block(EMPTY_INDIRECT_BYTES + POINTER_BYTES * pointers / blocks);
    return slots <= POINTERS_PER_BLOCK
        ? lowest
        : lowest + block(EMPTY_INDIRECT_BYTES + POINTER_BYTES * blocks);
  }

  /** One copy of a block whose compressed size averages so many bytes. */
  private double block(double bytes) {
    double sectors = bytes <= layout.sector() ? 0 : bytes - layout.sector() / 2.0;
    return layout.raw(1) + sectors * layout.raw(LARGE_BLOCK) / LARGE_BLOCK;
  }
}
