package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.util.LongArrays;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.VolumeBreakdown;
import java.io.Serializable;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** A cut's {@link Tally} sums, and its empty blocks. Exact in sampled scans too. */
public final class Tallies implements Serializable {
  private final long[] sums = new long[Tally.values().length];
  private long emptyBlocks;
  private long paddedEmptyBytes;

  void add(Tally tally, Block amount) {
    sums[tally.number()] += amount.references;
  }

  void add(Block block) {
    if (block.kind != BlockKind.DATA) {
      emptyBlocks += block.references;
      paddedEmptyBytes += block.references * block.length;
    }
  }

  void merge(Tallies other) {
    LongArrays.add(sums, other.sums);
    emptyBlocks += other.emptyBlocks;
    paddedEmptyBytes += other.paddedEmptyBytes;
  }

  public long get(Tally tally) {
    return sums[tally.number()];
  }

  /** A result with these exact figures, and the given ones. */
  public BlockSizeResult result(
      int blockSize,
      Figure uniqueBlocks,
      Figure uniqueBytes,
      @Nullable SortedMap<Long, Long> repeats,
      List<CodecResult> codecs,
      @Nullable VolumeBreakdown volumes) {
    return new BlockSizeResult(
        blockSize,
        Figure.exact(get(Tally.DATA_BLOCKS) + emptyBlocks),
        Figure.exact(emptyBlocks),
        Figure.exact(paddedEmptyBytes - get(Tally.EMPTY_PADDING)),
        Figure.exact(get(Tally.DATA_BYTES)),
        uniqueBlocks,
        uniqueBytes,
        repeats,
        codecs,
        volumes);
  }
}
