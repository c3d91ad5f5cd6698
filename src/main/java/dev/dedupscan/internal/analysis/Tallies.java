package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;

/** A cut's {@link Tally} sums, and its empty blocks. Exact in sampled scans too. */
final class Tallies implements Fold<Tallies> {
  private static final long serialVersionUID = 1;

  private final long[] sums = new long[Tally.values().length];
  private long emptyBlocks;
  private long paddedEmptyBytes;

  void add(Tally tally, Block amount) {
    sums[tally.number()] += amount.references();
  }

  @Override
  public void add(Block block) {
    if (block.kind() != BlockKind.DATA) {
      emptyBlocks += block.references();
      paddedEmptyBytes += block.references() * block.length();
    }
  }

  @Override
  public void merge(Tallies other) {
    Sums.add(sums, other.sums);
    emptyBlocks += other.emptyBlocks;
    paddedEmptyBytes += other.paddedEmptyBytes;
  }

  long get(Tally tally) {
    return sums[tally.number()];
  }

  long emptyBlocks() {
    return emptyBlocks;
  }

  long emptyBytes() {
    return paddedEmptyBytes - get(Tally.EMPTY_PADDING);
  }
}
