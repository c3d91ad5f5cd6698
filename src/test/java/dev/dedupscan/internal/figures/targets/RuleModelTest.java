package dev.dedupscan.internal.figures.targets;

import static dev.dedupscan.internal.figures.targets.TestBlock.allocated;
import static dev.dedupscan.internal.figures.targets.TestBlock.data;
import static dev.dedupscan.internal.figures.targets.TestBlock.details;
import static dev.dedupscan.internal.figures.targets.TestBlock.fold;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RuleModelTest {
  @ParameterizedTest
  @CsvSource({
    "xtremio-x1, 8192, 2048, 2048",
    "xtremio-x1, 8192, 4097, 8192",
    "xtremio-x2, 16384, 13312, 13312",
    "xtremio-x2, 16384, 13313, 15360",
    "xtremio-x2, 16384, 16450, 16384",
    "vmax, 131072, 8193, 16384",
    "powermax, 131072, 1, 8192",
    "vsan-osa, 4096, 2048, 2048",
    "vsan-osa, 4096, 2049, 4096",
    "vsan-esa, 4096, 30, 512",
    "vsan-esa, 4096, 4114, 4096",
    "ceph, 65536, 57332, 57344",
    "ceph, 65536, 57333, 65536",
    "ceph:block-size=8k, 8192, 4084, 4096",
    "ceph:block-size=8k, 8192, 4085, 8192",
    "ceph, 100, 30, 4096",
    "ontap, 8192, 4097, 8192",
    "ontap, 8192, 4096, 4096",
    "ontap, 8192, 1000, 1000",
    "ontap, 5000, 5000, 8192",
    "vdo, 4096, 4059, 4059",
    "vdo, 4096, 4060, 4096",
    "vdo:compression=off, 4096, 30, 4096"
  })
  void costsOneBlock(String target, int length, int output, long expected) {
    assertThat(Targets.parse(target).model().cost(data(length, 1, output), 1)).isEqualTo(expected);
  }

  @Test
  void eachBucketSizeFillsWholeBlocks() {
    Block small = data(8192, 7, 100);
    assertThat(allocated("xtremio-x1", small, small, small, small)).isEqualTo(8192);
    assertThat(allocated("xtremio-x1", small, data(8192, 1, 3000))).isEqualTo(16384);
    assertThat(allocated("xtremio-x1:dedup=off", small)).isEqualTo(16384);
  }

  @Test
  void zerosCostSpaceOnlyWhereTheyAreStored() {
    Block zeros = TestBlock.of(BlockKind.ZERO, 65536, 3, 270);
    assertThat(allocated("ceph", zeros, TestBlock.of(BlockKind.HOLE, 65536, 9, 270)))
        .isEqualTo(3 * 4096);
    for (String target : List.of("vdo", "vmax", "vsan-osa", "ontap")) {
      assertThat(allocated(target, zeros)).isZero();
    }
  }

  @ParameterizedTest
  @CsvSource({
    // Distinct blocks, their LZ4 size, references to each, physical blocks.
    "1, 4114, 254, 1",
    "1, 4114, 255, 2",
    "1, 30, 1000, 4",
    "14, 30, 1, 1",
    "15, 30, 1, 2",
    "100, 2030, 1, 50",
    "100, 2031, 1, 100",
    "140, 30, 18, 10",
    "130, 30, 19, 10",
    "10, 30, 127, 5",
    "10, 30, 128, 10"
  })
  void vdoPacksWithinItsLimits(int distinct, int size, long references, long blocks) {
    List<Block> all = Collections.nCopies(distinct, data(4096, references, size));
    assertThat(fold("vdo", all).allocatedBytes()).isEqualTo(blocks * 4096);
  }

  @Test
  void vdoHasNoRuleOfHalves() {
    assertThat(allocated("vdo", data(4096, 1, 3000), data(4096, 1, 1000))).isEqualTo(4096);
  }

  @Test
  void vdoPacksAnExabyte() {
    assertThat(allocated("vdo:dedup=off", data(4096, 14L << 44, 30))).isEqualTo(4096L << 44);
  }

  @Test
  void packingTheHistogramAgreesWithPackingEveryWrite() {
    Random random = new Random(3);
    TargetFold fold = new TargetFold(Targets.parse("vdo").model());
    List<int[]> bins = new ArrayList<>();
    long written = 0;
    for (int i = 0; i < 1_000_000; i++) {
      int size = 26 + random.nextInt(random.nextBoolean() ? 400 : 4030);
      fold.add(data(4096, 1, size));
      written += write(bins, size);
    }
    assertThat(fold.allocatedBytes())
        .isCloseTo((written + bins.size()) * 4096, withinPercentage(0.3));
  }

  /** The kernel's packer, on bins of {free bytes, fragments}. Returns the blocks written out. */
  private static int write(List<int[]> bins, int size) {
    bins.sort(Comparator.comparingInt(bin -> bin[0]));
    int[] chosen = bins.stream().filter(bin -> bin[0] >= size).findFirst().orElse(null);
    int written = 0;
    if (chosen == null) {
      if (bins.size() == 16) {
        if (size >= 4060 - bins.get(0)[0]) {
          return 1;
        }
        bins.remove(0);
        written++;
      }
      chosen = new int[] {4060, 0};
      bins.add(chosen);
    }
    chosen[0] -= size;
    chosen[1]++;
    return written + (bins.removeIf(bin -> bin[0] == 0 || bin[1] == 14) ? 1 : 0);
  }

  @ParameterizedTest
  @CsvSource({
    "1, 256, 256",
    "256, 256, 256",
    "257, 512, 256",
    "1025, 2048, 256",
    "10240, 10240, 1024"
  })
  void vdoSizesItsIndex(long writtenGib, long denseMib, long sparseMib) {
    assertThat(details(fold("vdo", List.of(data(4096, writtenGib << 18, 4114))), 1))
        .containsEntry("denseIndexRamBytes", denseMib << 20)
        .containsEntry("sparseIndexRamBytes", sparseMib << 20);
  }
}
