package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.util.SplitMix;
import java.util.Arrays;

/** A seeded permutation of 0 to n - 1 that needs no table: a Feistel network, walked into range. */
final class Permutation {
  private static final int ROUNDS = 4;

  private final long size;
  private final int halfBits;
  private final long[] keys = new long[ROUNDS];

  Permutation(long size, long seed) {
    this.size = size;
    this.halfBits = (Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, size - 1)) + 1) / 2;
    Arrays.setAll(keys, round -> SplitMix.of(seed, round));
  }

  long apply(long index) {
    long mask = (1L << halfBits) - 1;
    long value = index;
    do {
      long left = value >>> halfBits;
      long right = value & mask;
      for (long key : keys) {
        long mixed = left ^ (SplitMix.of(key, right) & mask);
        left = right;
        right = mixed;
      }
      value = left << halfBits | right;
    } while (value >= size);
    return value;
  }
}
