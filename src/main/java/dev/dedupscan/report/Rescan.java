package dev.dedupscan.report;

import org.jspecify.annotations.Nullable;

/**
 * What a scan owes to the earlier one that it started from. All other figures are those of a full
 * scan.
 *
 * @param readBytes the size of the files that this run read
 * @param reusedFiles how many files were unchanged, and so were not read
 * @param reusedBytes their size
 * @param change the difference from the earlier scan; null if there was none, or if this scan was
 *     stopped, read nothing or lost a share
 */
public record Rescan(
    long readBytes, long reusedFiles, long reusedBytes, @Nullable Difference change) {}
