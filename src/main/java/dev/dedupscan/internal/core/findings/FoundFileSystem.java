package dev.dedupscan.internal.core.findings;

import dev.dedupscan.report.FileSystemSummary;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** A file system, as a scan finds it and a saved scan keeps it. */
public record FoundFileSystem(
    String place,
    String type,
    long bytes,
    @Nullable Long freeBytes,
    @Nullable Long deletedDataBytes,
    boolean approximate,
    @Nullable String countedWholeBecause)
    implements FileSystemSummary, Serializable {
  public static final String WHOLE_DISK = "whole disk";

  /** One whose map was not read. */
  public FoundFileSystem(
      String place, String type, long bytes, @Nullable String countedWholeBecause) {
    this(place, type, bytes, null, null, false, countedWholeBecause);
  }

  public FoundFileSystem withDeleted(long deleted) {
    return new FoundFileSystem(
        place, type, bytes, freeBytes, deleted, approximate, countedWholeBecause);
  }

  /**
   * Adds what was found in other ranges. If the map failed for any of them, the sums mean nothing.
   */
  FoundFileSystem plus(FoundFileSystem other) {
    if (countedWholeBecause != null || other.countedWholeBecause != null) {
      return countedWholeBecause != null ? this : other;
    }
    Long deleted =
        deletedDataBytes == null || other.deletedDataBytes == null
            ? null
            : deletedDataBytes + other.deletedDataBytes;
    return new FoundFileSystem(
        place, type, bytes, freeBytes, deleted, approximate || other.approximate, null);
  }
}
