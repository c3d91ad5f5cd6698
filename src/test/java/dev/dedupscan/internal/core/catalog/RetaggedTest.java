package dev.dedupscan.internal.core.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetaggedTest {
  @TempDir Path dir;

  /** The longer lists do not fit on the heap. */
  @ParameterizedTest
  @CsvSource({"5,3", "300000,7", "300000,200000"})
  void referencesAreAddedUpByTheirNewVolumesInOrder(int files, int volumes) throws IOException {
    Retagged.Mapping mapping =
        old -> old % 11 == 0 ? Retagged.Mapping.NONE : Math.floorMod(SplitMix.of(1, old), volumes);
    EntryCursor source =
        new EntryCursor(0) {
          private int given;

          @Override
          public boolean next() {
            high = 1 + given / files;
            volume = given % files;
            count = 1 + volume % 3;
            return given++ < 2 * files;
          }

          @Override
          public void close() {}
        };
    Map<Integer, Long> sums = new TreeMap<>();
    IntStream.range(0, files)
        .filter(old -> old % 11 != 0)
        .forEach(old -> sums.merge(mapping.volumeOf(old), 1L + old % 3, Long::sum));

    try (SpillArea area = new SpillArea(List.of(dir), warning -> {});
        EntryCursor entries = new Retagged(source, mapping, area)) {
      for (long high = 1; high <= 2; high++) {
        for (Map.Entry<Integer, Long> sum : sums.entrySet()) {
          assertThat(
                  entries.next()
                      && entries.high == high
                      && entries.volume == sum.getKey()
                      && entries.count == sum.getValue())
              .isTrue();
        }
      }
      assertThat(entries.next()).isFalse();
    }
  }
}
