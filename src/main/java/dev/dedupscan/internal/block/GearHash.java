package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.SplitMix;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The rolling hash of content-defined cuts. Each byte doubles it and adds that byte's number from a
 * table, so it depends on the last 64 bytes alone. A position is a <i>candidate</i> for a boundary
 * if the hash is among the lowest values. Saved scans depend on all this, so it must not change.
 *
 * <p>No backup tool's own hash is needed. On real data only the sizes, the chance of a cut and the
 * rule for zeros make a difference that can be measured.
 */
public final class GearHash {
  public static final int WINDOW = Long.SIZE;

  private static final long TABLE_SEED = SplitMix.of("dedupscan");

  private final long[] table = new long[1 << Byte.SIZE];
  private final long limit;

  public GearHash(Chunking.ByContent chunking, int greatest) {
    Arrays.setAll(table, value -> SplitMix.of(TABLE_SEED, value));
    // In a row of zeros the hash comes to rest at this number: the lowest of all, or a middling
    // one.
    table[0] = chunking.cutsInZeros() ? Long.MIN_VALUE : 0;
    limit = Long.MIN_VALUE + 1 + (long) (chunking.chance(greatest) * 0x1p64);
  }

  public long roll(long hash, int value) {
    return (hash << 1) + table[value & 0xff];
  }

  public boolean passes(long hash) {
    return hash < limit;
  }

  /**
   * Sets a bit in {@code marks} for each byte of the buffer after which the hash passes, and clears
   * the others. Both ends are multiples of 8. The first 63 bits are unsound, for want of a window.
   *
   * @param data in little-endian order
   */
  public void mark(ByteBuffer data, int from, int to, byte[] marks) {
    long hash = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = data.getLong(at);
      int bits = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        hash = roll(hash, (int) (word >>> Byte.SIZE * i));
        if (hash < limit) {
          bits |= 1 << i;
        }
      }
      marks[at / Long.BYTES] = (byte) bits;
    }
  }
}
