package dev.dedupscan.internal.block;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hasher128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.dedupscan.internal.util.InvalidSettingException;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Hashes blocks, many to a call so that it may work on several at once. Not thread-safe. */
public interface Fingerprinter {
  /** Fills in the fingerprint of every block in the list. */
  void hash(byte[] data, BlockList blocks);

  /** Fingerprints from one of the JDK's digests, which use the processor's SHA instructions. */
  final class Jdk implements Fingerprinter {
    private final MessageDigest digest;
    private final ByteBuffer result;

    Jdk(String algorithm) {
      try {
        digest = MessageDigest.getInstance(algorithm);
      } catch (NoSuchAlgorithmException e) {
        throw new InvalidSettingException(
            e, "this JVM has no %s; choose another --hash", algorithm);
      }
      result = ByteBuffer.allocate(digest.getDigestLength());
    }

    @Override
    @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own, and whole.
    public void hash(byte[] data, BlockList blocks) {
      for (int index = 0; index < blocks.count; index++) {
        digest.update(data, blocks.offsets[index], blocks.lengths[index]);
        try {
          digest.digest(result.array(), 0, result.capacity());
        } catch (DigestException e) {
          throw new IllegalStateException(e);
        }
        blocks.highs[index] = result.getLong(0);
        blocks.lows[index] = result.getInt(Long.BYTES);
      }
    }
  }

  /** XXH3-128 with seed 0, which is several times faster than SHA-1 but not cryptographic. */
  final class Xxh3 implements Fingerprinter {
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
}
