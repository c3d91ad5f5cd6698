package dev.dedupscan.internal.core.input;

import java.io.IOException;

/** Remembers what has been read of each input, so that a later run can read the rest. */
public interface ReadProgress {
  /** The offset of an input that has been read to its end. */
  long DONE = Long.MAX_VALUE;

  /** For a scan that is not going to resume. */
  ReadProgress NONE = new ReadProgress() {};

  /** Notes that every block of the range that starts before {@code offset} has been handed out. */
  default void reached(Input.Range range, long offset) throws IOException {}

  /** Notes blocks that were handed out but are not counted. */
  default void missed(Missed blocks) throws IOException {}

  /** Notes from where the chunks that end after {@code offset} can be found. */
  default void noteChunkStart(Input input, int cut, long offset, ChunkStart start)
      throws IOException {}

  /** What an earlier run noted for this offset, or else the start of the input. */
  default ChunkStart chunkStart(Input input, int cut, long offset) throws IOException {
    return ChunkStart.FIRST;
  }

  /**
   * Where a chunk starts, at or before some offset.
   *
   * @param unbroken whether that chunk is known to reach the offset. It must then do so again, even
   *     if a bad sector has come or gone since, or the bytes before a new boundary would be counted
   *     by nobody.
   */
  record ChunkStart(long at, boolean unbroken) {
    public static final ChunkStart FIRST = new ChunkStart(0, false);
  }

  /**
   * The blocks of one cut, or of all, that start from {@code from} up to {@code to}. Of a chunked
   * cut, they are those that end there.
   *
   * @param failed whether they are lost to an error, and not merely left for the next run
   * @param opensFile whether the input is still to be counted as a file
   */
  record Missed(Input input, long from, long to, int cut, boolean failed, boolean opensFile) {}
}
