package dev.dedupscan.report;

import org.jspecify.annotations.Nullable;

/**
 * What a partition, a logical volume or an undivided disk holds. Later releases may add methods, so
 * do not implement it.
 */
public interface FileSystemSummary {
  /** Such as {@code partition 1}, {@code vg/lv} or {@code whole disk}. */
  String place();

  /** As blkid names it, such as {@code ext4}, or {@code unknown}. */
  String type();

  /** The size of the file system, or of its place if its map was not read. */
  long bytes();

  /** The free space by its allocation map, or null if that was not read. */
  @Nullable Long freeBytes();

  /**
   * The bytes of free space that lie in 4 KiB blocks other than zeros, or null if they were not
   * read.
   */
  @Nullable Long deletedDataBytes();

  /** Whether it was mounted or unclean, so that its map may be behind its journal. */
  boolean approximate();

  /** Why its map could not be used, such as {@code it is encrypted}; otherwise null. */
  @Nullable String countedWholeBecause();
}
