package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.SplitMix;
import java.nio.ByteBuffer;
import java.util.stream.LongStream;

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

  /** Zeros bring the hash to rest at this value. */
  private static final long REST = Long.MIN_VALUE;

  /** It is a constant so that the compiler drops the check of each index. */
  private static final long[] TABLE =
      LongStream.range(0, 1 << Byte.SIZE)
          .map(value -> value == 0 ? REST : SplitMix.of(TABLE_SEED, value))
          .toArray();

  private final boolean cutsInZeros;

  private final long limit;

  public GearHash(Chunking.ByContent chunking, int greatest) {
    cutsInZeros = chunking.cutsInZeros();
    limit = Long.MIN_VALUE + 1 + (long) (chunking.chance(greatest) * 0x1p64);
  }

  public static long roll(long hash, int value) {
    return (hash << 1) + TABLE[value & 0xff];
  }

  public boolean passes(long hash) {
    return hash < limit && (cutsInZeros || hash != REST);
  }

  /**
   * Sets a bit in {@code marks} for each byte of the buffer after which the hash passes, and clears
   * the others. Both ends are multiples of 8. Ignore the first 63 marks: the hash needs 64 bytes.
   *
   * @param data in little-endian order
   */
  public void mark(ByteBuffer data, int from, int to, byte[] marks) {
    long hash = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = data.getLong(at);
      if (word == 0 && hash == REST) {
        marks[at >>> 3] = (byte) (cutsInZeros ? -1 : 0);
        continue;
      }
      long before = hash;
      int bits = 0;
      // With any more in this loop, the compiler does not unroll it, which costs a third of the
      // speed.
      for (int i = 0; i < Long.BYTES; i++) {
        hash = roll(hash, (int) (word >>> Byte.SIZE * i));
        if (hash < limit) {
          bits |= 1 << i;
        }
      }
      marks[at >>> 3] = (byte) (bits == 0 || cutsInZeros ? bits : marksOf(before, word));
    }
  }

  private int marksOf(long before, long word) {
    int bits = 0;
    long hash = before;
    for (int i = 0; i < Long.BYTES; i++) {
      hash = roll(hash, (int) (word >>> Byte.SIZE * i));
      bits |= passes(hash) ? 1 << i : 0;
    }
    return bits;
  }
}
