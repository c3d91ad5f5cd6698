package dev.dedupscan.internal.scan;

import org.jspecify.annotations.Nullable;

/** One range of one input, within a batch. Offsets are the input's, except {@link #at}. */
final class Piece {
  /** Zero-filled in the buffer. */
  final Ranges holes = new Ranges();

  final Ranges unreadable = new Ranges();

  /** Null if the bytes were pushed rather than read. */
  @Nullable Reading reading;

  int tag;

  /** Seeds the sample of positions. */
  long place;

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
