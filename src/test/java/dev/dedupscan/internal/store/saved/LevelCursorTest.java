package dev.dedupscan.internal.store.saved;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.store.saved.AlignedScan.LevelCursor;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LevelCursorTest {
  /** For each level, the references that reach it among so many blocks. */
  private static long[] reaching(int blocks, long references) throws IOException {
    EntryCursor source =
        new EntryCursor(0) {
          @Override
          public boolean next() {
            count = references;
            return ++high <= blocks;
          }

          @Override
          public void close() {}
        };
    long[] reaching = new long[Long.SIZE + 1];
    try (LevelCursor levels = new LevelCursor(source, 1)) {
      while (levels.next()) {
        for (int level = 0; level <= levels.level; level++) {
          reaching[level] += levels.count;
        }
      }
    }
    return reaching;
  }

  @ParameterizedTest
  @CsvSource({"100000, 1", "2000, 70", "100, 5000", "1, 1000000000000"})
  void eachLevelKeepsHalfOfTheOneBelow(int blocks, long references) throws IOException {
    long[] reaching = reaching(blocks, references);

    assertThat(reaching[0]).isEqualTo(blocks * references);
    for (int level = 1; level <= 10; level++) {
      double expected = Math.scalb((double) reaching[0], -level);
      assertThat(Math.abs(reaching[level] - expected)).isLessThan(4 * Math.sqrt(expected));
    }
    assertThat(reaching(blocks, references)).isEqualTo(reaching);
  }
}
