package dev.dedupscan.report;

import java.util.List;

/**
 * A block device, raw image or decoded image, and what lies on it. Later releases may add methods,
 * so do not implement it.
 */
public interface DiskSummary {
  /** Its path, as found. */
  String path();

  /** One for each partition or logical volume, or for the whole disk. */
  List<FileSystemSummary> fileSystems();
}
