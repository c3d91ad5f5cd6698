package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Cuts at multiples of the block size, which any worker can do for any range at any time. */
final class FixedCutter extends Cutter {
  FixedCutter(Worker.Shared scan, int number, BlockCounter counter) {
    super(scan, number, counter);
  }

  @Override
  void count(Batch batch) throws IOException {
    for (int i = 0; i < batch.count(); i++) {
      counter.enter(batch.range(i));
      cut(batch.range(i), batch.data());
    }
    counter.endBatch(batch.data());
  }

  private void cut(Batch.Range range, ByteBuffer data) throws IOException {
    long first = Sizes.roundUp(range.ownedStart, blockSize);
    long end = Math.min(range.end, Sizes.roundUp(range.ownedEnd, blockSize));
    boolean ours =
        (range.cut == number || range.cut == Input.Gap.ALL_CUTS) && range.view.isCountedBy(cut);
    if (first >= end || !ours || range.leadIn || range.kind == Batch.Kind.UNREAD) {
      return;
    }
    if (range.kind == Batch.Kind.LOST) {
      lostBytes += range.alias ? 0 : end - first;
      return;
    }
    long offset = first;
    if (range.kind == Batch.Kind.HOLE) {
      long whole = (end - first) / blockSize;
      counter.addEmpty(BlockKind.HOLE, blockSize, false, whole);
      offset += whole * blockSize;
    }
    long lost = 0;
    while (offset < end) {
      long lostFrom = offset;
      while (offset < end
          && !range.unreadable.isEmpty()
          && range.unreadable.touches(offset, offset + blockSize)) {
        offset = Math.min(end, offset + blockSize);
      }
      if (offset > lostFrom) {
        lost += offset - lostFrom;
        lose(range, lostFrom, offset);
      } else {
        add(range, data, offset, (int) Math.min(blockSize, end - offset));
        offset += blockSize;
      }
    }
    addCounted(range, end - first - lost);
  }

  private void add(Batch.Range range, ByteBuffer data, long offset, int length) throws IOException {
    if (range.kind == Batch.Kind.HOLE
        || (!range.holes.isEmpty() && range.holes.covers(offset, offset + length))) {
      counter.addEmpty(BlockKind.HOLE, length, offset == 0, 1);
    } else {
      counter.add(range, data, offset, length, offset == 0);
    }
  }
}
