package dev.dedupscan.report;

import java.nio.file.Path;
import java.util.List;

/**
 * What a scan would read, and the most that it could spill.
 *
 * @param files the inputs that it would read
 * @param bytes their size, holes included
 * @param streams how many of them are pipes, whose size is in no figure
 * @param errorCount how many paths could not be listed or decoded
 * @param memoryBytes the memory budget
 * @param worstCaseSpillBytes the spill if no block were empty or repeated
 * @param spillDirectories where that would go
 * @param freeSpillBytes the room there
 */
public record DryRun(
    long files,
    long bytes,
    long streams,
    long errorCount,
    long memoryBytes,
    long worstCaseSpillBytes,
    List<Path> spillDirectories,
    long freeSpillBytes) {

  /** Copies the list. */
  public DryRun {
    spillDirectories = List.copyOf(spillDirectories);
  }
}
