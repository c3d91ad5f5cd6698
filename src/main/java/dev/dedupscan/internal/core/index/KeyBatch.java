package dev.dedupscan.internal.core.index;

import java.util.Arrays;

/** Fingerprints grouped by shard, each group in its original order. Reused from call to call. */
final class KeyBatch {
  static final int CAPACITY = 8192;

  final long[] highs = new long[CAPACITY];
  final int[] lows = new int[CAPACITY];

  /** Where each key was in the caller's arrays. */
  final int[] origins = new int[CAPACITY];

  /** The group that is being added. */
  final Lookups group = new Lookups();

  private final int[] ends = new int[EntryShape.SHARDS];

  void sortByShard(long[] unsortedHighs, int[] unsortedLows, int first, int count) {
    Arrays.fill(ends, 0);
    for (int i = first; i < first + count; i++) {
      ends[EntryShape.shardOf(unsortedHighs[i])]++;
    }
    int start = 0;
    for (int shard = 0; shard < ends.length; shard++) {
      int size = ends[shard];
      ends[shard] = start;
      start += size;
    }
    for (int i = first; i < first + count; i++) {
      int at = ends[EntryShape.shardOf(unsortedHighs[i])]++;
      highs[at] = unsortedHighs[i];
      lows[at] = unsortedLows[i];
      origins[at] = i;
    }
  }

  int start(int shard) {
    return shard == 0 ? 0 : ends[shard - 1];
  }

  int end(int shard) {
    return ends[shard];
  }
}
