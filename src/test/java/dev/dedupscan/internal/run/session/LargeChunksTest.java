package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** A chunk spans several ranges and holes. */
class LargeChunksTest extends ContentCutTest {
  LargeChunksTest() {
    super(100_000, 400_000, 1_500_000, false);
  }

  @Test
  void theEdgesOfZerosAreNoBoundaries() throws IOException {
    byte[] file = TestData.noise(1, 16_000_000);
    for (int at = 0; at < file.length; at += 4000) {
      Arrays.fill(file, at, at + 100, (byte) 0);
    }
    Files.write(data.resolve("padded"), file);
    assertThat(chunkCount()).isBetween(28L, 52L);
  }
}
