package dev.dedupscan.report;

import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What changed between two saved scans. Later releases may add methods, so do not implement it. */
public interface Difference {
  /** The older scan by itself, with the targets of this comparison and no block sizes. */
  Report older();

  /** The newer scan, likewise. */
  Report newer();

  /**
   * One for each block size that both scans hold. Its sizes are those of distinct blocks,
   * uncompressed.
   */
  List<Change> results();

  /** One for each storage target. Its sizes are the space on that target. */
  List<Change> targets();

  /** The time between the scans' starts, or null if that is too short to give a daily rate. */
  @Nullable Double days();

  /** How many retained copies were asked for, or 0. */
  int keep();

  /** How many volumes only the older scan has. */
  int removedVolumes();

  /** How many volumes only the newer scan has. */
  int addedVolumes();

  /** The notes on the comparison and on both scans, with the warnings first. */
  List<NoteGroup> noteGroups();

  /** The worse of the two scans' statuses. */
  default Report.Status status() {
    return Collections.max(List.of(older().status(), newer().status()));
  }

  /** Whether any figure is a statistical estimate. */
  default boolean sampled() {
    return older().sampled();
  }
}
