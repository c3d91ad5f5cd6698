package dev.dedupscan.internal.generate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShapingTest {
  private static final String HEADING = "number of blocks,number of repeats\n";

  @TempDir Path root;

  @Test
  void shuffleIsAPermutation() {
    for (int size : new int[] {1, 2, 3, 4, 5, 63, 64, 65, 1000, 4097}) {
      Layout.Permutation shuffle = new Layout.Permutation(size, size);
      assertThat(LongStream.range(0, size).map(shuffle::apply).sorted().toArray())
          .isEqualTo(LongStream.range(0, size).toArray());
    }
  }

  @Test
  void anyHistogramScalesToExactTotals() {
    Random random = new Random(11);
    for (int trial = 0; trial < 5000; trial++) {
      NavigableMap<Long, Double> weights = new TreeMap<>();
      for (int i = random.nextInt(8); i >= 0; i--) {
        weights.put(
            1 + random.nextLong(1L << random.nextInt(20)),
            1.0 + random.nextInt(1 << random.nextInt(20)));
      }
      Repeats repeats = new Repeats(weights);
      long references = 1 + random.nextLong(1L << random.nextInt(54));
      long distinct = Math.max(1, Math.min(references, Math.round(references / repeats.ratio())));
      List<Repeats.RepeatClass> classes = repeats.scale(references, distinct);
      assertThat(classes)
          .as("trial %d", trial)
          .allMatch(repeatClass -> repeatClass.references() > 0);
      assertThat(classes.stream().mapToLong(Repeats.RepeatClass::blocks).sum()).isEqualTo(distinct);
      assertThat(
              classes.stream()
                  .mapToLong(repeatClass -> repeatClass.blocks() * repeatClass.references())
                  .sum())
          .isEqualTo(references);
    }
  }

  @Test
  void aVeryCommonBlockKeepsItsShareWhenScaledDown() {
    Repeats repeats = new Repeats(new TreeMap<>(Map.of(1L, 1e6, 1_000_000L, 1.0)));
    assertThat(repeats.scale(2000, 1000))
        .contains(new Repeats.RepeatClass(1000, 1), new Repeats.RepeatClass(1, 998));
    assertThat(repeats.withRatio(5).ratio()).isCloseTo(5, withinPercentage(1e-6));
  }

  @Test
  void theSpreadOfCompressibilityIsKept() {
    List<Long> tenths = List.of(0L, 300L, 0L, 0L, 0L, 0L, 0L, 0L, 0L, 100L);
    List<Compressibility.Portion> portions =
        new Compressibility(0.38, 0.38, tenths).spread(4000, 0.38, 0.01);
    assertThat(portions.get(0).blocks()).isBetween(2999L, 3000L);
    assertThat(portions.get(0).fraction()).isCloseTo(0.18, withinPercentage(0.1));
    assertThat(portions.get(1).blocks()).isBetween(999L, 1000L);
    assertThat(portions.get(1).fraction()).isCloseTo(0.98, withinPercentage(0.1));
  }

  @Test
  void readsAmountsAsTyped() {
    assertThat(List.of("2.5", "2,5", "2.5x", " 2.5 X", "5:2", "2.5 : 1", "2.5 to 1", "5/2"))
        .allMatch(typed -> Ratios.ratio(typed) == 2.5);
    assertThat(List.of("25%", "25 %", "25", "0.25", ".25", "0,25"))
        .allMatch(typed -> Ratios.share(typed) == 0.25);
    for (String typed : List.of("0.5", "1:2", "50%", "2:0", "1,500", "NaN", "")) {
      assertThatThrownBy(() -> Ratios.ratio(typed)).hasMessageContaining("not a ratio");
    }
    assertThatThrownBy(() -> Ratios.share("1")).hasMessageContaining("1% or 100%");
    assertThatThrownBy(() -> Ratios.share("101%")).hasMessageContaining("not a share");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        HEADING + "12345,1\n7,33",
        "\uFEFFsep=;\r\nNumber of Blocks;Number of Repeats;\r\n12.345;1;\r\n;;\r\n7,0;33,00;\r\n",
        "Scan of \"lab\r\rnumber_of_repeats\tnote\tnumber_of_blocks\r33\t\t7\r1\tx\t12\u00a0345",
        "\"number of blocks\", \"number of repeats\"\n\"12,345.00\", 1\n7.0 ,3.3E+01\n",
        HEADING + "12000,1\n7,33\n345,1\n0,5"
      })
  void readsAHashesFileAsSpreadsheetsSaveIt(String text) throws IOException {
    assertThat(read("hashes.csv", text).shape().repeats().weights())
        .isEqualTo(Map.of(1L, 12345.0, 33L, 7.0));
  }

  @Test
  void readsUtf16ByItsMark() throws IOException {
    Path file =
        Files.writeString(
            root.resolve("h.txt"), "\uFEFF" + HEADING + "5,2", StandardCharsets.UTF_16LE);
    assertThat(DataProfile.read(file, 512, null).size()).isEqualTo(5120);
  }

  @Test
  void refusesRowsThatCouldBeMisread() {
    Map.of(
            HEADING + "12,345,1",
            "line 2 has more cells",
            HEADING + "1,1\n2.000,3",
            "line 3: '2.000' may have decimals or thousands",
            HEADING + "2.5,1",
            "'2.5' is not a count",
            HEADING + "-2,1",
            "'-2' is not a count",
            HEADING + "1e30,1",
            "'1e30' is not a count",
            HEADING + "5",
            "'' is not a count",
            HEADING + "\"5,1",
            "damaged",
            HEADING,
            "no blocks",
            "5,1",
            "neither a JSON report nor a CSV")
        .forEach(
            (text, reason) ->
                assertThatThrownBy(() -> read("hashes.csv", text))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining(reason));
  }

  @ParameterizedTest
  @CsvSource({
    "hashes_512.csv,512",
    "hash_1000 2,1000",
    "Copy of hashes_8192 (1).csv,8192",
    "hash_2024.vmdk_16384.hash.csv,16384",
    "results_2024.csv,4096"
  })
  void takesTheBlockSizeFromTheFileName(String name, int blockSize) throws IOException {
    assertThat(read(name, HEADING + "1,1").shape().blockSize()).isEqualTo(blockSize);
  }

  private DataProfile read(String name, String text) throws IOException {
    return DataProfile.read(Files.writeString(root.resolve(name), text), null, null);
  }
}
