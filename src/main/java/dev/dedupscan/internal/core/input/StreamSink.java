package dev.dedupscan.internal.core.input;

import java.io.IOException;
import java.nio.ByteBuffer;

/** Takes the bytes of one input in order, for an input that cannot be read at any offset. */
public interface StreamSink {
  void write(ByteBuffer bytes) throws IOException;

  /** Adds a hole, in a time that does not grow with its length. */
  void skip(long bytes) throws IOException;

  /** Ends the input where it is. After a stop, what has not been counted yet is dropped. */
  void close() throws IOException;

  /**
   * Ends it after a fault that a later run may not meet. Returns the offset up to which it is
   * counted.
   */
  long breakOff() throws IOException;
}
