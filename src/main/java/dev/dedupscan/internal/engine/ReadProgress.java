package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Input;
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

  /**
   * The blocks of one cut, or of all, that start from {@code from} up to {@code to}.
   *
   * @param failed whether they are lost to an error, and not merely left for the next run
   * @param opensFile whether the input is still to be counted as a file
   */
  record Missed(Input input, long from, long to, int cut, boolean failed, boolean opensFile) {}
}
