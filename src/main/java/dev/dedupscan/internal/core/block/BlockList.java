package dev.dedupscan.internal.core.block;

/** Blocks that lie in one buffer, with room for their fingerprints. Reused from batch to batch. */
public final class BlockList {
  public final int[] offsets;
  public final int[] lengths;
  public final long[] highs;
  public final int[] lows;
  public int count;

  public BlockList(int capacity) {
    offsets = new int[capacity];
    lengths = new int[capacity];
    highs = new long[capacity];
    lows = new int[capacity];
  }

  public void add(int offset, int length) {
    offsets[count] = offset;
    lengths[count++] = length;
  }
}
