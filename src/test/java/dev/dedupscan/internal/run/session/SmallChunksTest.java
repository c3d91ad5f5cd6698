package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

/** Many chunks end in each range, and in each hole. */
class SmallChunksTest extends ContentCutTest {
  SmallChunksTest() {
    super(2_000, 9_000, 40_000, true);
  }

  @Test
  void theMeanSizeIsTheOneAskedFor() throws IOException {
    write("noise", 18_000_000);
    assertThat(chunkCount()).isBetween(1_900L, 2_100L);
  }
}
