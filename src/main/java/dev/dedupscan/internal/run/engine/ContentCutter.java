package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.GearHash;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Cuts where the content says. All of a range's candidates are marked before its turn, which is
 * nearly all of the work. In its turn, the least and greatest size choose among them.
 */
final class ContentCutter extends ChunkCutter {
  private static final int WINDOW = GearHash.WINDOW;
  private static final long NONE = Long.MAX_VALUE;

  private final GearHash gear;
  private final int least;
  private final boolean cutsInZeros;

  /** A bit for each byte of the batch's buffer. */
  private final byte[] marks;

  private final byte[] noMarks;

  /** Where the range in turn was taken up. */
  private long from;

  /** The marks of the 64 bytes from there, whose windows reach into the range before. */
  private long headMarks;

  ContentCutter(Worker.Shared scan, int number, BlockCounter counter, Chunking.ByContent chunking) {
    super(scan, number, counter);
    gear = new GearHash(chunking, blockSize);
    least = chunking.least();
    cutsInZeros = chunking.cutsInZeros();
    marks = new byte[scan.layout().bufferBytes() / Byte.SIZE];
    noMarks = new byte[marks.length];
  }

  @Override
  void prepare(Batch.Range range, ByteBuffer data) {
    long to = Math.min(range.ownedEnd, range.end);
    // No chunk ends before the least size, so most small files need no marks.
    if (to >= least) {
      range.unreadable.fillWithZeros(data, range.at - range.start, to);
      gear.mark(data, range.at, (int) Sizes.roundUp(range.indexOf(to), Long.BYTES), marks);
    }
  }

  @Override
  void divide(Batch.Range range, ByteBuffer data, OpenChunk chunk, long to) throws IOException {
    from = chunk.position;
    headMarks = 0;
    for (long at = from; at < Math.min(to, from + WINDOW); at++) {
      chunk.hash = GearHash.roll(chunk.hash, byteAt(range, data, at));
      headMarks |= gear.passes(chunk.hash) ? 1L << (at - from) : 0;
    }
    for (long at = Math.max(from + WINDOW, to - WINDOW); at < to; at++) {
      chunk.hash = GearHash.roll(chunk.hash, byteAt(range, data, at));
    }
    for (long end = nextEnd(range, chunk, to); end <= to; end = nextEnd(range, chunk, to)) {
      end(range, data, chunk, end);
      if (range.kind == Batch.Kind.HOLE) {
        crossHole(range, chunk, to);
      }
    }
  }

  private static int byteAt(Batch.Range range, ByteBuffer data, long offset) {
    return range.kind == Batch.Kind.HOLE ? 0 : data.get(range.indexOf(offset));
  }

  /** Once a chunk has started in a hole, all its chunks are alike. */
  private void crossHole(Batch.Range range, OpenChunk chunk, long to) throws IOException {
    int length = cutsInZeros ? least : blockSize;
    long count = (to - chunk.start) / length;
    chunk.restartAt(chunk.start + count * length);
    if (!range.leadIn) {
      counter.addEmpty(BlockKind.ZERO, length, false, count);
      addCounted(range, count * length);
    }
  }

  /** It lies past {@code to} if the chunk does not end in this range. */
  private long nextEnd(Batch.Range range, OpenChunk chunk, long to) {
    long greatest = chunk.start + blockSize;
    long first = Math.max(Math.max(from, chunk.unbrokenTo), chunk.start + least - 1);
    long marked = firstMarked(range, first, Math.min(to, greatest));
    return marked == NONE ? greatest : marked + 1;
  }

  /** The first byte in this part of the range after which there is a candidate. */
  private long firstMarked(Batch.Range range, long first, long end) {
    long inHead = first - from < WINDOW ? headMarks >>> (first - from) : 0;
    long found =
        inHead != 0 ? first + Long.numberOfTrailingZeros(inHead) : Math.max(first, from + WINDOW);
    if (inHead == 0 && found < end) {
      if (range.kind == Batch.Kind.HOLE) {
        return cutsInZeros ? found : NONE;
      }
      found += unmarked(range.indexOf(found), range.indexOf(end));
    }
    return found < end ? found : NONE;
  }

  /**
   * How many of the buffer's bytes from an index have no mark. It may count on past {@code end}.
   */
  private int unmarked(int index, int end) {
    int slot = index / Byte.SIZE;
    int bits = (marks[slot] & 0xff) >>> index % Byte.SIZE;
    if (bits != 0) {
      return Integer.numberOfTrailingZeros(bits);
    }
    int endSlot = (end + Byte.SIZE - 1) / Byte.SIZE;
    int skipped = Arrays.mismatch(marks, slot + 1, endSlot, noMarks, slot + 1, endSlot);
    int found = slot + 1 + skipped;
    return skipped < 0
        ? end - index
        : found * Byte.SIZE + Integer.numberOfTrailingZeros(marks[found]) - index;
  }
}
