package dev.dedupscan.internal.run.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Cuts a stream into the ranges that a file of the same bytes would give. Not thread-safe. */
public final class StreamSplitter {
  private final Engine engine;
  private final RangeLayout layout;
  private final int volume;
  private final boolean alias;
  private final long pathHash;
  private final RangeSet holes = new RangeSet();
  private final @Nullable ChunkSequence sequence;
  private byte[] pending = new byte[0];
  private long start;
  private int filled;
  private boolean closed;

  StreamSplitter(Engine engine, int volume, boolean alias, long pathHash) throws IOException {
    this.engine = engine;
    this.layout = engine.layout;
    this.volume = volume;
    this.alias = alias;
    this.pathHash = pathHash;
    sequence = ChunkSequence.of(engine.cuts, null, ReadProgress.NONE);
    engine.dispatcher.addProducer();
  }

  public void write(ByteBuffer bytes) throws IOException {
    checkOpen();
    while (bytes.hasRemaining()) {
      int step = reserve(bytes.remaining());
      bytes.get(pending, filled, step);
      advance(step);
    }
  }

  /** Adds a hole, in a time that does not grow with its length. */
  public void skip(long bytes) throws IOException {
    checkOpen();
    checkArgument(
        engine.admit(bytes),
        "cannot skip %s bytes; a hole cannot be negative, or take the input past 4 EiB",
        bytes);
    long end = start + filled + bytes;
    while (start + filled < end) {
      long boundary = layout.lastBoundaryClearOf(end);
      if (boundary > start + filled && (filled == 0 || holes.covers(start, start + filled))) {
        submit(boundary, layout.reach(boundary), true);
        start = boundary;
        filled = 0;
        holes.clear();
      } else {
        int step = reserve(end - start - filled);
        Arrays.fill(pending, filled, filled + step, (byte) 0);
        holes.add(start + filled, start + filled + step);
        advance(step);
      }
    }
  }

  /** Ends the stream. After a stop, what is pending is dropped. */
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      submit(start + filled, start + filled, false);
      engine.dispatcher.removeProducer();
    } catch (InterruptedIOException e) {
      // The report says that the scan was stopped.
    }
    // The caller may keep any number of closed streams.
    pending = new byte[0];
  }

  /** Says that the stream's source failed before its end. */
  public void reportError(String name, Throwable cause) {
    engine.findings.error(name, Failures.reason(cause), 0);
  }

  private void checkOpen() throws InterruptedIOException {
    checkState(!closed, "the sink is closed");
    engine.dispatcher.checkRunning();
  }

  private int bytesToFill() {
    return (int) (layout.reach(start + layout.rangeBytes) - start);
  }

  /** Makes room for as many of {@code bytes} as the current range takes, and returns that. */
  private int reserve(long bytes) {
    int step = (int) Math.min(bytes, bytesToFill() - filled);
    if (filled + step > pending.length) {
      pending = Arrays.copyOf(pending, Math.min(layout.bufferBytes(), 2 * (filled + step)));
    }
    return step;
  }

  private void advance(int step) throws InterruptedIOException {
    filled += step;
    if (filled == bytesToFill()) {
      submit(start + layout.rangeBytes, start + filled, false);
      start += layout.rangeBytes;
      filled -= layout.rangeBytes;
      System.arraycopy(pending, layout.rangeBytes, pending, 0, filled);
      holes.keepFrom(holes, start);
    }
  }

  private void submit(long ownedEnd, long end, boolean allHole) throws InterruptedIOException {
    Batch batch = engine.dispatcher.takeForPushing();
    try {
      if (!allHole) {
        batch.buffer().put(pending, 0, filled);
      }
      Batch.Range range =
          batch.add(start, ownedEnd, end, allHole ? Batch.Kind.HOLE : Batch.Kind.BYTES);
      range.volume = volume;
      range.alias = alias;
      range.pathHash = pathHash;
      range.inputSize = closed ? end : Long.MAX_VALUE;
      range.join(sequence);
      range.holes.keepFrom(holes, start);
    } finally {
      engine.dispatcher.push(batch);
    }
  }
}
