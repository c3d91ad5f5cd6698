package dev.dedupscan.internal.core.findings;

import dev.dedupscan.report.ImageBase;
import java.io.Serializable;
import java.util.List;

/** A base of disk images, as a walk finds it and a saved scan keeps it. */
public record FoundBase(
    String path, String volume, long bytes, long cloneCount, List<String> clones)
    implements ImageBase, Serializable {
  public static final int LIST_LIMIT = 1000;
  public static final int CLONES_LISTED = 5;

  public FoundBase {
    clones = List.copyOf(clones);
  }
}
