package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Cuts each stretch of data between holes by itself. */
final class HoleCutter extends ChunkCutter {
  private static final int SECTOR = Chunking.AtHoles.SECTOR;

  private final Chunking.AtHoles chunking;

  HoleCutter(Worker.Shared scan, int number, BlockCounter counter, Chunking.AtHoles chunking) {
    super(scan, number, counter);
    this.chunking = chunking;
  }

  @Override
  void divide(Batch.Range range, ByteBuffer data, OpenChunk chunk, long to) throws IOException {
    if (range.kind == Batch.Kind.HOLE) {
      addHole(range, data, chunk, chunk.position, to);
      return;
    }
    for (int i = 0; i < range.holes.size(); i++) {
      long from = Sizes.roundUp(Math.max(chunk.position, range.holes.start(i)), SECTOR);
      long end = range.holes.end(i);
      // A hole that runs to the end of the input takes its last, short sector too.
      addHole(range, data, chunk, from, end >= to ? to : end & -SECTOR);
    }
    endWholeBlocks(range, data, chunk, to);
  }

  private void addHole(Batch.Range range, ByteBuffer data, OpenChunk chunk, long from, long to)
      throws IOException {
    if (from >= to) {
      return;
    }
    endWholeBlocks(range, data, chunk, from);
    end(range, data, chunk, from);
    chunk.restartAt(to);
    if (!range.leadIn) {
      counter.addHoleBytes(to - from);
      addCounted(range, to - from);
    }
  }

  private void endWholeBlocks(Batch.Range range, ByteBuffer data, OpenChunk chunk, long to)
      throws IOException {
    while (chunking.limit(chunk.start, blockSize) <= to) {
      end(range, data, chunk, chunking.limit(chunk.start, blockSize));
    }
  }
}
