package dev.dedupscan.internal.block;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class Sha1LanesTest {
  private final Random random = new Random(1);
  private final Fingerprinter lanes = new Sha1Lanes();

  @BeforeAll
  static void loadModule() {
    assertThat(VectorModule.open())
        .as("the JVM was given --add-exports=java.base/jdk.internal.module=ALL-UNNAMED")
        .isTrue();
  }

  @Test
  void padsEveryLengthAtTheVeryEndOfTheArray() throws Exception {
    for (int length = 0; length <= 200; length++) {
      BlockList blocks = new BlockList(1);
      blocks.add(0, length);
      check(bytes(length), blocks);
    }
  }

  @Test
  void hashesEqualBlocksWhateverTheirCount() throws Exception {
    for (int size : new int[] {512, 1000, 4096}) {
      for (int count : new int[] {0, 7, 8, 9, 16, 17, 33}) {
        BlockList blocks = new BlockList(count);
        for (int i = 0; i < count; i++) {
          blocks.add(i * size, size);
        }
        check(bytes(count * size), blocks);
      }
    }
  }

  @Test
  void hashesMixedLengthsAtAnyOffset() throws Exception {
    for (int round = 0; round < 200; round++) {
      byte[] data = bytes(1 + random.nextInt(1 << random.nextInt(15)));
      BlockList blocks = new BlockList(random.nextInt(70));
      while (blocks.count < blocks.offsets.length) {
        int length = 1 + random.nextInt(data.length);
        blocks.add(random.nextInt(data.length - length + 1), length);
      }
      check(data, blocks);
    }
  }

  @Test
  void hashesLongBlocksAmongShortOnes() throws Exception {
    BlockList blocks = new BlockList(40);
    for (int i = 0; i < 40; i++) {
      blocks.add(i, i % 20 == 3 ? 1 << 20 : i);
    }
    check(bytes((1 << 20) + 40), blocks);
  }

  private byte[] bytes(int length) {
    byte[] data = new byte[length];
    random.nextBytes(data);
    return data;
  }

  private void check(byte[] data, BlockList blocks) throws NoSuchAlgorithmException {
    lanes.hash(data, blocks);
    MessageDigest sha1 = MessageDigest.getInstance("SHA-1");
    for (int i = 0; i < blocks.count; i++) {
      sha1.update(data, blocks.offsets[i], blocks.lengths[i]);
      ByteBuffer expected = ByteBuffer.wrap(sha1.digest());
      assertThat(new long[] {blocks.highs[i], blocks.lows[i]})
          .as("block %d of %d, %d bytes", i, blocks.count, blocks.lengths[i])
          .containsExactly(expected.getLong(), expected.getInt());
    }
  }
}
