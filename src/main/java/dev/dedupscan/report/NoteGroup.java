package dev.dedupscan.report;

import java.util.List;

/** The notes of one kind in a report. Later releases may add methods, so do not implement it. */
public interface NoteGroup {
  /** A name for the kind that never changes, such as {@code snapshots-skipped}. */
  String code();

  /** Whether the answer may differ from what a reader takes it for. */
  boolean isWarning();

  /** How many notes of this kind there are. */
  long count();

  /** The first hundred. Each is also in {@link Report#notes} or {@link InputSummary#notes}. */
  List<String> sentences();
}
