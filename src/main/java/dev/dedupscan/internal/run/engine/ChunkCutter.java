package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.util.BufferPool;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the chunked cuts share: ending chunks in a range's turn, carrying the last one over to the
 * next range, and counting them afterwards. {@link ChunkSequence} explains the turns.
 *
 * <p>Unreadable sectors are cut as if they held zeros, and a chunk that touches one is lost. Where
 * a whole range is lost, so is the chunk in progress, and a new one starts after the range.
 */
abstract class ChunkCutter extends Cutter {
  private final BufferPool<ByteBuffer> buffers;

  // The chunks that have ended in this batch. A chunk that began in it has no buffer of its own.
  private final Batch.Range[] ranges;
  private final long[] starts;
  private final int[] lengths;
  private final @Nullable ByteBuffer[] ownBuffers;
  private int ended;

  ChunkCutter(Worker.Shared scan, int number, BlockCounter counter) {
    super(scan, number, counter);
    buffers = scan.chunkBuffers().get(number);
    int most = scan.layout().mostBlocks(scan.recording().cuts().get(number));
    ranges = new Batch.Range[most];
    starts = new long[most];
    lengths = new int[most];
    ownBuffers = new ByteBuffer[most];
  }

  /** Does what needs no turn. */
  void prepare(Batch.Range range, ByteBuffer data) {}

  /** Moves the chunk on to {@code to}, calling {@link #end} at each boundary on the way. */
  abstract void divide(Batch.Range range, ByteBuffer data, OpenChunk chunk, long to)
      throws IOException;

  /** Called in the range's turn. */
  final void take(Batch.Range range, ByteBuffer data, OpenChunk chunk) throws IOException {
    if (range.kind == Batch.Kind.LOST && !range.leadIn) {
      restartAfter(range, chunk);
      return;
    }
    if (chunk.blockedBy != null) {
      leave(range, chunk);
      return;
    }
    long to = Math.min(range.ownedEnd, range.end);
    if (chunk.position < range.ownedStart) {
      // The file has shrunk, and may have grown again.
      chunk.restartAt(range.ownedStart);
    }
    counter.enter(range);
    divide(range, data, chunk, to);
    if (range.endsInput() || to == chunk.forcedEnd) {
      end(range, data, chunk, Math.max(to, chunk.position));
    } else if (to > chunk.position) {
      carry(range, data, chunk, to);
    }
  }

  /**
   * The range's own gap covers the chunk in progress, since that would have ended in or after it.
   */
  private void restartAfter(Batch.Range range, OpenChunk chunk) throws IOException {
    long from = chunk.blockedBy == null ? chunk.start : range.ownedStart;
    lostBytes += range.alias ? 0 : range.ownedEnd - from;
    noteStart(range, chunk, range.ownedStart);
    noteBoundary(range, range.ownedEnd);
    release(chunk.bytes);
    chunk.restartAt(range.ownedEnd);
  }

  private void noteStart(Batch.Range range, OpenChunk chunk, long offset) throws IOException {
    progress.noteChunkStart(range.input(), number, offset, chunk.startFor(offset));
  }

  private void noteBoundary(Batch.Range range, long offset) throws IOException {
    progress.noteChunkStart(
        range.input(), number, offset, new ReadProgress.ChunkStart(offset, true));
  }

  /** Leaves the chunks of a range that has been read to the run that reads what came before it. */
  private void leave(Batch.Range range, OpenChunk chunk) throws IOException {
    if (range.leadIn || range.kind == Batch.Kind.UNREAD) {
      return;
    }
    noteStart(range, chunk, range.ownedStart);
    noteStart(range, chunk, range.ownedEnd);
    if (chunk.blockedBy == Batch.Kind.LOST) {
      lose(range, range.ownedStart, range.ownedEnd);
    } else {
      progress.missed(
          new ReadProgress.Missed(
              range.input(), range.ownedStart, range.ownedEnd, number, false, false));
    }
  }

  /** Ends the chunk at an offset in this range, and starts the next there. */
  final void end(Batch.Range range, ByteBuffer data, OpenChunk chunk, long offset)
      throws IOException {
    if (offset == chunk.start) {
      return;
    }
    boolean inPlace = chunk.start >= range.ownedStart && range.kind == Batch.Kind.BYTES;
    if (inPlace) {
      chunk.damaged = range.unreadable.touches(chunk.start, offset);
    } else {
      carry(range, data, chunk, offset);
    }
    if (range.leadIn) {
      release(chunk.bytes);
    } else if (chunk.damaged) {
      noteBoundary(range, chunk.start);
      noteBoundary(range, offset);
      lose(range, chunk.start, offset);
      release(chunk.bytes);
    } else {
      list(range, chunk, (int) (offset - chunk.start), inPlace);
    }
    chunk.restartAt(offset);
  }

  private void list(Batch.Range range, OpenChunk chunk, int length, boolean inPlace)
      throws IOException {
    addCounted(range, length);
    if (!inPlace && chunk.bytes == null) {
      counter.addEmpty(BlockKind.ZERO, length, false, 1);
      return;
    }
    ranges[ended] = range;
    starts[ended] = chunk.start;
    lengths[ended] = length;
    ownBuffers[ended++] = chunk.bytes;
  }

  /** Copies the range's bytes up to an offset into the chunk's own buffer. */
  private void carry(Batch.Range range, ByteBuffer data, OpenChunk chunk, long to) {
    int filled = (int) (chunk.position - chunk.start);
    int more = (int) (to - chunk.position);
    ByteBuffer own = chunk.bytes;
    if (range.kind == Batch.Kind.BYTES && more > 0) {
      if (own == null) {
        own = buffers.take();
        Zeros.fill(own, 0, filled);
        chunk.bytes = own;
      }
      own.put(filled, data, range.indexOf(chunk.position), more);
      chunk.damaged |= range.unreadable.touches(chunk.position, to);
    } else if (own != null) {
      Zeros.fill(own, filled, more);
    }
    chunk.position = to;
  }

  private void release(@Nullable ByteBuffer own) {
    if (own != null) {
      buffers.give(own);
    }
  }

  @Override
  final void count(Batch batch) throws IOException {
    for (int i = 0; i < ended; i++) {
      Batch.Range range = ranges[i];
      boolean wholeFile = starts[i] == 0 && lengths[i] == range.end && range.endsInput();
      ByteBuffer own = ownBuffers[i];
      counter.enter(range);
      if (own == null) {
        counter.add(range, batch.data(), starts[i], lengths[i], wholeFile);
      } else {
        counter.addApart(range, own, starts[i], lengths[i], wholeFile);
        release(own);
      }
    }
    ended = 0;
    counter.endBatch(batch.data());
  }
}
