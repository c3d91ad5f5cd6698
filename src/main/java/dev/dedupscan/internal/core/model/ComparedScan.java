package dev.dedupscan.internal.core.model;

import dev.dedupscan.internal.core.index.EntrySource;
import java.util.BitSet;

/**
 * One of two scans that are compared, with the cuts and the sampling that both have.
 *
 * @param summary has no volumes in its plan, and describes {@code totals}
 * @param recording has volumes if both scans do, and describes {@code entries}
 * @param without the volumes that are in neither
 */
public record ComparedScan(
    ScanSummary summary,
    EntrySource totals,
    Recording recording,
    EntrySource entries,
    BitSet without) {}
