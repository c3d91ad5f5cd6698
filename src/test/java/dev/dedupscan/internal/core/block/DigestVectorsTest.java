package dev.dedupscan.internal.core.block;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fingerprint is part of the saved format: the first 96 bits of the published digest. */
class DigestVectorsTest {
  private static String fingerprint(Digest digest, byte[] message) {
    ByteBuffer data = ByteBuffer.allocateDirect(message.length + 3).put(3, message);
    BlockList blocks = new BlockList(1);
    blocks.add(3, message.length);
    digest.newFingerprinter().hash(data, blocks);
    return String.format("%016x%08x", blocks.highs[0], blocks.lows[0]);
  }

  /** The examples of FIPS 180. */
  @ParameterizedTest
  @CsvSource({
    "SHA1, abc, 1, a9993e364706816aba3e2571",
    "SHA1, a, 1000000, 34aa973cd4c4daa4f61eeb2b",
    "SHA256, abc, 1, ba7816bf8f01cfea414140de",
    "SHA256, a, 1000000, cdc76e5c9914fb9281a1c7e2"
  })
  void sha(Digest digest, String text, int times, String expected) {
    assertThat(fingerprint(digest, text.repeat(times).getBytes(US_ASCII))).isEqualTo(expected);
  }

  /** From xxHash's sanity check, whose buffer is generated as here. */
  @ParameterizedTest
  @CsvSource({
    "1, a6cd5e9392000f6ac44bdff4",
    "222, 337e09641b948717f1aebd59",
    "2048, f736557fd47073a5dd59e2c3",
    "2367, e89c0f6ff369b427cb37aeb9"
  })
  void xxh3(int length, String expected) {
    byte[] buffer = new byte[length];
    long generator = 2654435761L;
    for (int i = 0; i < length; i++) {
      buffer[i] = (byte) (generator >>> 56);
      generator *= Long.parseUnsignedLong("11400714785074694797");
    }
    assertThat(fingerprint(Digest.XXH3, buffer)).isEqualTo(expected);
  }
}
