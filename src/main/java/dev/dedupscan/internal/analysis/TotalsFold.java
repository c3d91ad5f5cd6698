package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.fold.RepeatCounts;
import dev.dedupscan.internal.fold.Sums;

/** The headline sums at one block size, over the non-zero blocks of an exact scan. */
public final class TotalsFold implements Fold<TotalsFold> {
  private static final int TENTHS = 10;

  final RepeatCounts repeats = new RepeatCounts();
  final long[] compressedBytes;
  final long[] uniqueCompressedBytes;
  final long[][] compressibility;
  long uniqueBlocks;
  long uniqueBytes;

  TotalsFold(int codecs) {
    compressedBytes = new long[codecs];
    uniqueCompressedBytes = new long[codecs];
    compressibility = new long[codecs][TENTHS];
  }

  /** Storage keeps a block as it is rather than let a codec enlarge it. */
  public static int storedSize(Block block, int codec) {
    return Math.min(block.size(codec), block.length());
  }

  @Override
  public void add(Block block) {
    if (block.kind() != BlockKind.DATA) {
      return;
    }
    uniqueBlocks++;
    uniqueBytes += block.length();
    repeats.add(block.references(), 1);
    for (int codec = 0; codec < compressedBytes.length; codec++) {
      int size = storedSize(block, codec);
      compressedBytes[codec] += size * block.references();
      uniqueCompressedBytes[codec] += size;
      compressibility[codec][(TENTHS * size - 1) / block.length()]++;
    }
  }

  @Override
  public void merge(TotalsFold other) {
    uniqueBlocks += other.uniqueBlocks;
    uniqueBytes += other.uniqueBytes;
    repeats.merge(other.repeats);
    Sums.add(compressedBytes, other.compressedBytes);
    Sums.add(uniqueCompressedBytes, other.uniqueCompressedBytes);
    for (int codec = 0; codec < compressibility.length; codec++) {
      Sums.add(compressibility[codec], other.compressibility[codec]);
    }
  }
}
