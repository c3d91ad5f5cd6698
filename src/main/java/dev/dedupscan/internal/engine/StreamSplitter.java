package dev.dedupscan.internal.engine;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Turns bytes that arrive in order, in any portions, into the ranges that a file of the same bytes
 * would give. Not thread-safe.
 */
public final class StreamSplitter {
  private final WorkQueue gate;
  private final BatchPool batches;
  private final RangeLayout chunking;
  private final ByteLimit limit;
  private final int tag;
  private final long place;
  private final RangeSet holes = new RangeSet();
  private byte[] pending = new byte[0];
  private long start;
  private int filled;
  private boolean closed;

  StreamSplitter(
      WorkQueue gate, BatchPool batches, RangeLayout chunking, ByteLimit limit, int tag, long place)
      throws IOException {
    this.gate = gate;
    this.batches = batches;
    this.chunking = chunking;
    this.limit = limit;
    this.tag = tag;
    this.place = place;
    gate.addProducer();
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
    if (!limit.admit(bytes)) {
      throw new IllegalArgumentException(
          "cannot skip "
              + bytes
              + " bytes; a hole cannot be negative, or take the input past 4 EiB");
    }
    long end = start + filled + bytes;
    while (start + filled < end) {
      long boundary = chunking.lastBoundaryClearOf(end);
      if (boundary > start + filled && (filled == 0 || holes.covers(start, start + filled))) {
        submit(boundary, chunking.reach(boundary), true);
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
      gate.removeProducer();
    } catch (InterruptedIOException e) {
      // The report says that the scan was stopped.
    }
    // The caller may keep any number of closed streams.
    pending = new byte[0];
  }

  private void checkOpen() throws InterruptedIOException {
    if (closed) {
      throw new IllegalStateException("the sink is closed");
    }
    gate.checkRunning();
  }

  private int rangeBytes() {
    return (int) (chunking.reach(start + chunking.chunkBytes) - start);
  }

  /** Makes room for as many of {@code bytes} as the current range takes, and returns that. */
  private int reserve(long bytes) {
    int step = (int) Math.min(bytes, rangeBytes() - filled);
    if (filled + step > pending.length) {
      pending = Arrays.copyOf(pending, Math.min(chunking.bufferBytes(), 2 * (filled + step)));
    }
    return step;
  }

  private void advance(int step) throws InterruptedIOException {
    filled += step;
    if (filled == rangeBytes()) {
      submit(start + chunking.chunkBytes, start + filled, false);
      start += chunking.chunkBytes;
      filled -= chunking.chunkBytes;
      System.arraycopy(pending, chunking.chunkBytes, pending, 0, filled);
      holes.keepFrom(holes, start);
    }
  }

  private void submit(long ownedEnd, long end, boolean allHole) throws InterruptedIOException {
    gate.enter();
    Batch batch = batches.takeEmpty();
    try {
      if (!allHole) {
        batch.buffer().put(pending, 0, filled);
      }
      BufferedRange piece = batch.add(start, ownedEnd, end, allHole);
      piece.tag = tag;
      piece.place = place;
      piece.holes.keepFrom(holes, start);
    } finally {
      batches.putFull(batch);
    }
  }
}
