package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.core.util.SplitMix;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Makes the bytes of a block: random ones, which no codec shrinks, and a filler, which all do.
 *
 * <p>The two alternate about once a sector, so that a system that compresses smaller units than the
 * block sees much the same ratio. The filler is not 0, which some systems would drop without
 * compressing. The first eight bytes are a one-to-one function of the block's number, so blocks of
 * different numbers always differ.
 */
final class BlockFiller {
  static final int LEAST_NOISE = Long.BYTES;

  private static final int SECTOR = 512;
  private static final int LEAST_RUN = 64;
  private static final byte FILLER = '.';

  private final long seed;
  private final byte[] filler;
  private final byte[] zeros;

  BlockFiller(int blockSize, long seed) {
    this.seed = seed;
    this.filler = new byte[blockSize];
    this.zeros = new byte[blockSize];
    Arrays.fill(filler, FILLER);
  }

  /** Sets the byte order that makes the output the same on every machine. */
  static ByteBuffer littleEndian(ByteBuffer memory) {
    return memory.order(ByteOrder.LITTLE_ENDIAN);
  }

  void fillZeros(ByteBuffer buffer, int offset, int length) {
    buffer.put(offset, zeros, 0, length);
  }

  /** Writes block number {@code block} with {@code noise} random bytes. */
  void fill(ByteBuffer buffer, int offset, int length, long block, int noise) {
    long key = SplitMix.of(seed, block);
    if (noise >= length) {
      fillNoise(buffer, offset, length, key, 0);
      return;
    }
    buffer.put(offset, filler, 0, length);
    int runs = Math.max(1, Math.min(noise / LEAST_RUN, length / SECTOR));
    int stride = length / runs;
    int each = noise / runs;
    int longer = noise % runs;
    for (int run = 0, start = 0; run < runs; run++, start += stride) {
      fillNoise(buffer, offset + start, each + (run < longer ? 1 : 0), key, start);
    }
  }

  private static void fillNoise(ByteBuffer buffer, int offset, int length, long key, int step) {
    int words = length / Long.BYTES;
    for (int word = 0; word < words; word++) {
      buffer.putLong(offset + word * Long.BYTES, SplitMix.of(key, step + word));
    }
    long last = SplitMix.of(key, step + words);
    for (int at = words * Long.BYTES; at < length; at++, last >>>= Byte.SIZE) {
      buffer.put(offset + at, (byte) last);
    }
  }
}
