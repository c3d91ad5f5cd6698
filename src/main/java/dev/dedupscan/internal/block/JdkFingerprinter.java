package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.InvalidSettingException;
import java.nio.ByteBuffer;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Fingerprints from one of the JDK's digests, which use the processor's SHA instructions. */
final class JdkFingerprinter implements Fingerprinter {
  private final MessageDigest digest;
  private final ByteBuffer result;

  JdkFingerprinter(String algorithm) {
    try {
      digest = MessageDigest.getInstance(algorithm);
    } catch (NoSuchAlgorithmException e) {
      throw new InvalidSettingException(e, "this JVM has no %s; choose another --hash", algorithm);
    }
    result = ByteBuffer.allocate(digest.getDigestLength());
  }

  @Override
  public void hash(byte[] data, BlockList blocks) {
    for (int i = 0; i < blocks.count; i++) {
      hashOne(data, blocks, i);
    }
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own, and whole.
  void hashOne(byte[] data, BlockList blocks, int index) {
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
