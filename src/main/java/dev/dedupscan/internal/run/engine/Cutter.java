package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.input.ReadProgress;
import java.io.IOException;

/**
 * Finds the blocks of one cut in a worker's batches, and gives them to its {@link BlockCounter}.
 */
abstract class Cutter {
  final int number;
  final Cut cut;
  final int blockSize;
  final ReadProgress progress;
  final BlockCounter counter;

  /** The bytes of the current batch that were counted and lost, leaving out aliases. */
  long countedBytes;

  long lostBytes;

  Cutter(Worker.Shared scan, int number, BlockCounter counter) {
    this.number = number;
    this.counter = counter;
    cut = scan.recording().cuts().get(number);
    blockSize = cut.blockSize();
    progress = scan.progress();
  }

  /** Counts the batch's blocks. */
  abstract void count(Batch batch) throws IOException;

  final void addCounted(Batch.Range range, long bytes) {
    countedBytes += range.alias ? 0 : bytes;
    range.counted += range.alias ? 0 : bytes;
  }

  /** Reports the blocks that start from one offset up to another as unreadable. */
  final void lose(Batch.Range range, long from, long to) throws IOException {
    lostBytes += range.alias ? 0 : to - from;
    progress.missed(new ReadProgress.Missed(range.input(), from, to, number, true, false));
  }
}
