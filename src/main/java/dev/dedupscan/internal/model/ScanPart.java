package dev.dedupscan.internal.model;

import dev.dedupscan.report.Origin;
import java.util.List;

/**
 * One of the scans that a summary covers.
 *
 * @param volumes its volumes; those of all parts are numbered in a row
 * @param fileMarks a sample of its files, from {@link FileMarks}
 */
public record ScanPart(Origin origin, List<String> volumes, List<Long> fileMarks) {}
