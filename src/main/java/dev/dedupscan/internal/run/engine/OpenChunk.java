package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.input.ReadProgress;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * How far one input has come under one chunked cut: the chunk that has begun and not yet ended.
 * Only the thread that has its {@link ChunkSequence}'s turn may touch it.
 */
final class OpenChunk {
  /** A chunk ends here whatever the data says, since the next has been counted already. Or -1. */
  final long forcedEnd;

  /** No chunk ends up to here, since none did in an earlier run. */
  final long unbrokenTo;

  long start;

  /** The chunk has the bytes up to here. */
  long position;

  /** The bytes that it has from earlier ranges, at index 0. Null while those are all holes. */
  @Nullable ByteBuffer bytes;

  /** In a content-defined cut, the rolling hash at the end of the last range. */
  long hash;

  /** Whether some of its bytes are unreadable. */
  boolean damaged;

  /**
   * Why the ranges from {@link #position} on cannot be cut: the kind of one that was not read. Null
   * while they can.
   */
  Batch.@Nullable Kind blockedBy;

  OpenChunk(long start, long unbrokenTo, long forcedEnd) {
    this.unbrokenTo = unbrokenTo;
    this.forcedEnd = forcedEnd;
    restartAt(start);
  }

  /** From where a later run can find the chunks that end after this offset. */
  ReadProgress.ChunkStart startFor(long offset) {
    return offset == forcedEnd
        ? new ReadProgress.ChunkStart(offset, true)
        : new ReadProgress.ChunkStart(start, offset == Math.max(position, unbrokenTo));
  }

  void restartAt(long offset) {
    start = offset;
    position = offset;
    bytes = null;
    damaged = false;
    blockedBy = null;
  }
}
