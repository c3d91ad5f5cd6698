package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.OpenInput;
import org.jspecify.annotations.Nullable;

/** One range of one input, within a batch. Offsets are the input's, except {@link #at}. */
final class BufferedRange {
  /** Zero-filled in the buffer. */
  final RangeSet holes = new RangeSet();

  final RangeSet unreadable = new RangeSet();

  /** Null if the bytes were pushed rather than read. */
  @Nullable OpenInput source;

  int volume;
  boolean alias;

  /** Seeds the sample of positions. */
  long pathHash;

  /** The piece owns the blocks that start from here to {@link #ownedEnd}. */
  long start;

  long ownedEnd;

  /** Where its bytes end: with its last block, or with the input. */
  long end;

  /** Where {@link #start} lies in the batch's buffer. */
  int at;

  /** If set, it is one hole of any length, and has no bytes in the buffer. */
  boolean allHole;

  /** Whether its input is to be counted as a file. */
  boolean opensFile;
}
