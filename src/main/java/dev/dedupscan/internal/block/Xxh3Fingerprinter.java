package dev.dedupscan.internal.block;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;

/**
 * Fingerprints from XXH3-128 with seed 0: several times faster than SHA-1, but not cryptographic.
 */
final class Xxh3Fingerprinter implements Fingerprinter {
  private final Hasher128 xxh3 = Hashing.xxh3_128();

  @Override
  public void hash(byte[] data, BlockList blocks) {
    for (int i = 0; i < blocks.count; i++) {
      HashValue128 hash = xxh3.hashBytesTo128Bits(data, blocks.offsets[i], blocks.lengths[i]);
      blocks.highs[i] = hash.getMostSignificantBits();
      blocks.lows[i] = (int) (hash.getLeastSignificantBits() >>> 32);
    }
  }
}
