package dev.dedupscan;

import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.internal.run.session.Session;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Takes the bytes of one file, from its start, in portions of any size. The figures are those of a
 * file with the same bytes.
 *
 * <p>One thread uses a sink at a time; different sinks may run at once. An open sink holds a buffer
 * of about 1 MiB, or of the largest block size, outside the memory budget. Once the scan has
 * stopped, writing throws {@link java.io.InterruptedIOException}.
 */
public final class Sink implements Closeable {
  private final Session session;
  private final StreamSplitter splitter;

  private final Runnable onClose;
  private boolean closed;
  private boolean failed;

  Sink(Session session, StreamSplitter splitter, Runnable onClose) {

    this.session = session;
    this.splitter = splitter;
    this.onClose = onClose;
  }

  /** Takes all of the buffer's remaining bytes. The caller may reuse the buffer afterwards. */
  public void write(ByteBuffer bytes) throws IOException {
    session.throwIfFailed();
    splitter.write(bytes);
  }

  /** Takes a part of an array. */
  public void write(byte[] bytes, int offset, int length) throws IOException {
    write(ByteBuffer.wrap(bytes, offset, length));
  }

  /** Adds so many zero bytes, as a hole, in a time that does not depend on their number. */
  public void skipZeros(long bytes) throws IOException {
    session.throwIfFailed();
    splitter.skip(bytes);
  }

  /**
   * Ends the file as incomplete, because its source failed. What was written still counts, and the
   * report has the status {@code READ_ERRORS} and lists the file. It may follow {@link #close}, as
   * a {@code catch} clause does, up to the scan's {@code finish}.
   */
  public void fail(Throwable cause) {
    if (!failed) {
      failed = true;
      splitter.reportError(cause);
    }
    close();
  }

  /** Ends the file. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      splitter.close();
      onClose.run();
    }
  }
}
