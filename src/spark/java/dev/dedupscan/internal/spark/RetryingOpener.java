package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Opens an input, and turns a fault that may pass into a failure of the task, for Spark to retry.
 */
record RetryingOpener(String name, Input.Opener opener, TaskAttempt attempt)
    implements Input.Opener {
  @Override
  public Content open() throws IOException {
    Content file;
    try {
      file = opener.open();
    } catch (IOException e) {
      throw lasting(e);
    }
    return new Content.Forwarding(file) {
      @Override
      public int read(ByteBuffer into, long position) throws IOException {
        try {
          return super.read(into, position);
        } catch (IOException e) {
          throw lasting(e);
        }
      }
    };
  }

  /**
   * The result is a plain IOException, so that a missing file is an error and not a change. This
   * host may lack the mount that the file is on.
   */
  private IOException lasting(IOException fault) {
    return new IOException(attempt.accept(name, fault), fault);
  }
}
