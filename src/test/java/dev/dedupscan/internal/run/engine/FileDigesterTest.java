package dev.dedupscan.internal.run.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.testing.TestData;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class FileDigesterTest {
  /**
   * The digest of a file of one block, under a hash that gives every block the same fingerprint.
   */
  private static List<Long> digestOf(byte[] block) {
    BlockList blocks = new BlockList(1);
    blocks.add(0, block.length);
    blocks.highs[0] = 0x38762cf7f55934b3L;
    blocks.lows[0] = 0x4d179ae6;
    Batch.Range range = new Batch.Range();
    new FileDigester(1).add(range, 0, ByteBuffer.wrap(block), blocks, 0);
    return List.of(range.digestHigh, range.digestLow);
  }

  @Test
  void blocksWhoseFingerprintsCollideGiveDifferentDigests() {
    byte[] block = TestData.noise(1, 4096);
    List<Long> digest = digestOf(block);
    assertThat(digestOf(block.clone())).isEqualTo(digest);
    block[300] ^= 1;
    assertThat(digestOf(block)).doesNotContainAnyElementsOf(digest);
  }
}
