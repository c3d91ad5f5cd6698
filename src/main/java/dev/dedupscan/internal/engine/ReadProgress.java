package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Input;
import java.io.IOException;

/** Remembers how far each input has been read, so that a later run can go on from there. */
public interface ReadProgress {
  /** The offset of an input that has been read to its end. */
  long DONE = Long.MAX_VALUE;

  /** For a scan that is not going to resume. */
  ReadProgress NONE = (input, offset) -> {};

  /** Notes that every block that starts before {@code offset} is, or is about to be, counted. */
  void reached(Input input, long offset) throws IOException;
}
