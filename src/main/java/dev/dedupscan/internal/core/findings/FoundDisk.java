package dev.dedupscan.internal.core.findings;

import dev.dedupscan.report.DiskSummary;
import dev.dedupscan.report.FileSystemSummary;
import java.io.Serializable;
import java.util.List;

/**
 * Some or all of a disk's file systems.
 *
 * @param id the same in every run of one scan
 */
public record FoundDisk(long id, String path, List<FoundFileSystem> found)
    implements DiskSummary, Serializable {
  public FoundDisk {
    found = List.copyOf(found);
  }

  @Override
  public List<FileSystemSummary> fileSystems() {
    return List.copyOf(found);
  }
}
