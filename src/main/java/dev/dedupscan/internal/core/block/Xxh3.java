package dev.dedupscan.internal.core.block;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.dedupscan.internal.core.block.Kernel.Instructions;
import java.nio.ByteBuffer;

/**
 * XXH3-128 with seed 0, which is several times faster than SHA-1 but not cryptographic. Not
 * thread-safe.
 */
final class Xxh3 implements Fingerprinter {
  /** Up to this length XXH3 works another way, which the kernel leaves to hash4j. */
  private static final int SHORT_BYTES = 240;

  private static final boolean KERNEL =
      Instructions.AVX2.isChosen(true)
          && Kernel.agree(new Xxh3(true), new Xxh3(false), SHORT_BYTES + 1, 47);

  private final Hasher128 hash4j = Hashing.xxh3_128();
  private final boolean kernel;
  private byte[] copy = new byte[0];

  Xxh3(boolean kernel) {
    this.kernel = kernel && Instructions.AVX2.isAvailable();
  }

  static Fingerprinter fastest() {
    return new Xxh3(KERNEL);
  }

  static String implementation() {
    return KERNEL ? Instructions.AVX2.label : "hash4j";
  }

  @Override
  public void hash(ByteBuffer data, BlockList blocks) {
    int longestLeft = Integer.MAX_VALUE;
    if (kernel && data.isDirect()) {
      Kernel.hash(Kernel.XXH3, data, blocks);
      longestLeft = SHORT_BYTES;
    }
    for (int i = 0; i < blocks.count; i++) {
      if (blocks.lengths[i] <= longestLeft) {
        hashInJava(data, blocks, i);
      }
    }
  }

  private void hashInJava(ByteBuffer data, BlockList blocks, int i) {
    int length = blocks.lengths[i];
    copy = copy.length < length ? new byte[length] : copy;
    data.get(blocks.offsets[i], copy, 0, length);
    HashValue128 hash = hash4j.hashBytesTo128Bits(copy, 0, length);
    blocks.highs[i] = hash.getMostSignificantBits();
    blocks.lows[i] = (int) (hash.getLeastSignificantBits() >>> 32);
  }
}
