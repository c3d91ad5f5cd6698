package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Hashes blocks, many to a call so that it may work on several at once. Not thread-safe. */
public interface Fingerprinter {
  /** Fills in the fingerprint of every block in the list. */
  void hash(ByteBuffer data, BlockList blocks);

  /** Fingerprints from one of the JDK's digests, which use the processor's SHA instructions. */
  final class Jdk implements Fingerprinter {
    static final String NAME = "JDK digest";

    private final MessageDigest digest;
    private final byte[] piece = new byte[4 * Sizes.KIB];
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
    public void hash(ByteBuffer data, BlockList blocks) {
      for (int index = 0; index < blocks.count; index++) {
        for (int done = 0; done < blocks.lengths[index]; done += piece.length) {
          int length = Math.min(piece.length, blocks.lengths[index] - done);
          data.get(blocks.offsets[index] + done, piece, 0, length);
          digest.update(piece, 0, length);
        }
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
}
