package dev.dedupscan.internal.block;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.dedupscan.internal.block.Kernel.Instructions;
import dev.dedupscan.testing.TestData;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares every path of the kernel that this processor has with the JDK and hash4j. */
class KernelTest {
  private static final byte[] BYTES = TestData.noise(1, 1 << 20);
  private static final ByteBuffer DATA = ByteBuffer.allocateDirect(BYTES.length).put(0, BYTES);

  /** Every length up to several rounds at every alignment, then uneven batches of every size. */
  private static List<BlockList> batches() {
    List<BlockList> batches = new ArrayList<>();
    for (int alignment = 0; alignment < 64; alignment++) {
      BlockList blocks = new BlockList(2200);
      for (int length = 0; length < 2200; length++) {
        blocks.add(64 * length + alignment, length);
      }
      batches.add(blocks);
    }
    Random random = new Random(1);
    for (int count = 0; count < 70; count++) {
      BlockList blocks = new BlockList(count);
      for (int i = 0; i < count; i++) {
        int length = random.nextInt(1 << random.nextInt(19));
        blocks.add(random.nextInt(BYTES.length - length + 1), length);
      }
      batches.add(blocks);
    }
    return batches;
  }

  private static void assertAgrees(
      Fingerprinter fingerprinter, BiFunction<Integer, Integer, ByteBuffer> expected) {
    for (BlockList blocks : batches()) {
      fingerprinter.hash(DATA, blocks);
      for (int i = 0; i < blocks.count; i++) {
        ByteBuffer digest = expected.apply(blocks.offsets[i], blocks.lengths[i]);
        assertThat(blocks.highs[i]).isEqualTo(digest.getLong(0));
        assertThat(blocks.lows[i]).isEqualTo(digest.getInt(8));
      }
    }
  }

  @Test
  void sha1AgreesWithTheJdk() throws Exception {
    MessageDigest jdk = MessageDigest.getInstance("SHA-1");
    List<Fingerprinter> all = new ArrayList<>(List.of(Digest.SHA1.newFingerprinter()));
    Stream.of(Instructions.values())
        .filter(Instructions::isAvailable)
        .forEach(each -> all.add(new Sha1Kernel(each, 0)));
    for (Fingerprinter fingerprinter : all) {
      assertAgrees(
          fingerprinter,
          (offset, length) -> {
            jdk.update(BYTES, offset, length);
            return ByteBuffer.wrap(jdk.digest());
          });
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void xxh3AgreesWithHash4j(boolean kernel) {
    assertAgrees(
        new Xxh3(kernel),
        (offset, length) -> {
          HashValue128 hash = Hashing.xxh3_128().hashBytesTo128Bits(BYTES, offset, length);
          return ByteBuffer.allocate(16)
              .putLong(hash.getMostSignificantBits())
              .putLong(hash.getLeastSignificantBits());
        });
  }

  @Test
  void aBlockOutsideTheBufferNeverReachesNativeCode() {
    BlockList blocks = new BlockList(1);
    blocks.add(BYTES.length - 4095, 4096);
    assertThatThrownBy(() -> Kernel.hash(Kernel.XXH3, DATA, blocks))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void theTrialNoticesOneWrongBit() {
    Fingerprinter right = new Fingerprinter.Jdk("SHA-1");
    Fingerprinter wrong =
        (data, blocks) -> {
          right.hash(data, blocks);
          blocks.lows[blocks.count - 1] ^= 1;
        };
    assertThat(Kernel.agree(right, right, 0, 8)).isTrue();
    assertThat(Kernel.agree(wrong, right, 0, 8)).isFalse();
  }
}
