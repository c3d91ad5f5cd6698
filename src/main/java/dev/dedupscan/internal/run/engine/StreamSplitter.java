package dev.dedupscan.internal.run.engine;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.input.StreamSink;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream into the ranges that a file of the same bytes would give. It is given all the bytes
 * of its input, and counts the blocks of one range of them. Not thread-safe.
 */
public final class StreamSplitter implements StreamSink {
  private final Engine engine;
  private final RangeLayout layout;
  private final Input.Range range;
  private final RangeSet holes = new RangeSet();
  private final @Nullable ChunkSequence sequence;

  /** Where counting ends. A range that reaches the end of its input takes whatever comes. */
  private final long to;

  /** The offset of the next byte that is written. */
  private long position;

  /** The bytes from {@link #start()} to {@link #position}. */
  private byte[] pending = new byte[0];

  /**
   * The blocks that start before this have been handed on. A pause reads it, while no batch is
   * under way.
   */
  private volatile long next;

  private boolean closed;

  StreamSplitter(Engine engine, Input.Range range) throws IOException {
    this.engine = engine;
    this.layout = engine.layout;
    this.range = range;
    to = range.to() >= range.input().size() ? Long.MAX_VALUE : range.to();
    sequence = ChunkSequence.of(engine.cuts, range, engine.progress);
    next = sequence == null ? range.from() : sequence.firstOffset();
    engine.dispatcher.addProducer();
  }

  private long start() {
    return next & -RangeLayout.ALIGNMENT;
  }

  private int filled() {
    return (int) Math.max(0, position - start());
  }

  /** A range ends where the lead-in does, and where counting does. */
  private long limit() {
    return next < range.from() ? range.from() : to;
  }

  private long ownedEnd() {
    return Math.min(layout.rangeEnd(next), limit());
  }

  /** How many of the next bytes lie outside all that it counts, up to so many. */
  private long unwanted(long bytes) {
    return next >= to ? bytes : Longs.constrainToRange(start() - position, 0, bytes);
  }

  @Override
  public void write(ByteBuffer bytes) throws IOException {
    checkOpen();
    while (bytes.hasRemaining()) {
      int step = (int) unwanted(bytes.remaining());
      if (step > 0) {
        bytes.position(bytes.position() + step);
      } else {
        step = reserve(bytes.remaining());
        bytes.get(pending, filled(), step);
      }
      advance(step);
    }
  }

  @Override
  public void skip(long bytes) throws IOException {
    checkOpen();
    checkArgument(
        engine.admit(bytes),
        "cannot skip %s bytes; a hole cannot be negative, or take the input past 4 EiB",
        bytes);
    long end = position + bytes;
    while (position < end) {
      long boundary = Math.min(limit(), layout.lastBoundaryClearOf(end));
      if (unwanted(end - position) > 0) {
        advance(unwanted(end - position));
      } else if (boundary > position && (filled() == 0 || holes.covers(start(), position))) {
        submit(boundary, layout.reach(boundary), Batch.Kind.HOLE, false);
        position = boundary;
        holes.clear();
      } else {
        int step = reserve(end - position);
        Arrays.fill(pending, filled(), filled() + step, (byte) 0);
        holes.add(position, position + step);
        advance(step);
      }
    }
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try {
      while (next < to && ownedEnd() < position) {
        submitPending(Math.min(position, layout.reach(ownedEnd())));
      }
      if (next < to && position >= next) {
        submit(position, position, Batch.Kind.BYTES, true);
      }
      end();
    } catch (InterruptedIOException e) {
      // The report says that the scan was stopped.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public long breakOff() {
    // It stays among the engine's open streams, so every checkpoint records how far it came.
    closed = true;
    end();
    return Math.max(next, range.from());
  }

  private void end() {
    engine.dispatcher.removeProducer();
    // The caller may keep any number of closed streams.
    pending = new byte[0];
  }

  /** Says that the stream's source failed before its end. */
  public void reportError(Throwable cause) {
    engine.findings.error(range.input().name(), Failures.reason(cause), 0);
  }

  /** Tells the journal how far it has come. Call it only while the engine is paused. */
  void recordPause(ReadProgress progress) throws IOException {
    if (next > range.from()) {
      progress.reached(range, next);
      if (sequence != null) {
        sequence.record(range.input(), next, progress);
      }
    }
  }

  private void checkOpen() throws InterruptedIOException {
    checkState(!closed, "the sink is closed");
    engine.dispatcher.checkRunning();
  }

  /** Makes room for as many of {@code bytes} as the current range takes, and returns that. */
  private int reserve(long bytes) {
    int step = (int) Math.min(bytes, layout.reach(ownedEnd()) - position);
    if (filled() + step > pending.length) {
      pending = Arrays.copyOf(pending, Math.min(layout.bufferBytes(), 2 * (filled() + step)));
    }
    return step;
  }

  private void advance(long step) throws IOException {
    position += step;
    while (next < to && position >= layout.reach(ownedEnd())) {
      submitPending(layout.reach(ownedEnd()));
    }
  }

  private void submitPending(long end) throws IOException {
    long start = start();
    submit(ownedEnd(), end, Batch.Kind.BYTES, false);
    System.arraycopy(pending, (int) (start() - start), pending, 0, filled());
    holes.keepFrom(holes, start());
  }

  /**
   * A pause waits for the batch, so it sees the blocks and the progress either both or not at all.
   */
  private void submit(long ownedEnd, long end, Batch.Kind kind, boolean last) throws IOException {
    Batch batch = engine.dispatcher.takeForPushing();
    try {
      if (kind == Batch.Kind.BYTES) {
        batch.buffer().put(pending, 0, (int) (end - start()));
      }
      Batch.Range added = batch.add(start(), ownedEnd, end, kind);
      added.ownedStart = next;
      added.leadIn = next < range.from();
      added.belongTo(range.input());
      added.inputSize = last ? end : Long.MAX_VALUE;
      added.join(sequence);
      added.holes.keepFrom(holes, start());
      next = ownedEnd;
      if (last || next >= to) {
        engine.openStreams.remove(this);
        engine.progress.reached(range, last ? ReadProgress.DONE : to);
      }
    } finally {
      engine.dispatcher.push(batch);
    }
  }
}
