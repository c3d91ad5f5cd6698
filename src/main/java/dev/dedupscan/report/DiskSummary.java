package dev.dedupscan.report;

import java.util.List;
import java.util.Objects;

/**
 * A block device, raw image or decoded image, and what lies on it. Later releases may add methods,
 * so do not implement it.
 */
public interface DiskSummary {
  /** Its path, as found. */
  String path();

  /** One for each partition or logical volume, or for the whole disk. */
  List<FileSystemSummary> fileSystems();

  /** The deleted data of all its file systems, as far as that was measured. */
  default long deletedDataBytes() {
    return fileSystems().stream()
        .mapToLong(one -> Objects.requireNonNullElse(one.deletedDataBytes(), 0L))
        .sum();
  }
}
