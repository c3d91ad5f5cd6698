package dev.dedupscan.internal.figures.targets;

import static dev.dedupscan.internal.figures.targets.TestBlock.allocated;
import static dev.dedupscan.internal.figures.targets.TestBlock.data;
import static dev.dedupscan.internal.figures.targets.TestBlock.details;
import static dev.dedupscan.internal.figures.targets.TestBlock.fold;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdCompressCtx;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.report.TargetResult.HistogramRow;
import dev.dedupscan.report.TargetResult.Usage;
import dev.dedupscan.spi.BlockSizer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ZfsModelTest {
  private static final int RECORD = 131072;

  @ParameterizedTest
  @CsvSource({
    "131072, 12, 114688, 114688, 114688",
    "131072, 12, 114689, 131072, 131072",
    "16384, 12, 12289, 16384, 16384",
    "8192, 12, 4096, 4096, 4096",
    "20992, 12, 17000, 20480, 24576",
    "20992, 9, 18300, 18432, 20992",
    "4096, 12, 113, 4096, 4096",
    "512, 9, 100, 0, 0",
    "4096, 12, 112, 0, 0"
  })
  void allocatesOneBlock(int length, int ashift, int output, long upTo22, long from23) {
    for (String codec : List.of("gzip", "lz4")) {
      String target = "zfs:compression=" + codec + ",ashift=" + ashift + ",version=";
      Block block = data(length, 1, codec.equals("lz4") ? output - 4 : output);
      assertThat(allocated(target + "2.2", block)).isEqualTo(upTo22);
      assertThat(allocated(target + "2.3", block)).isEqualTo(from23);
      assertThat(allocated(target + "2.4", block)).isEqualTo(from23);
    }
  }

  @ParameterizedTest
  @CsvSource({"2.2, true", "2.3.2, true", "2.3.3, false", "2.3, false", "2.4, false"})
  void dedupKeepsTinyAndZeroBlocksOnlyInOlderReleases(String version, boolean kept) {
    String target = "zfs:dedup=on,version=" + version;
    Block zeros = TestBlock.of(BlockKind.ZERO, RECORD, 3, 500);
    assertThat(allocated(target, data(512, 3, 50))).isEqualTo(kept ? 4096 : 0);
    assertThat(allocated(target + ",compression=off", zeros)).isEqualTo(kept ? RECORD : 0);
    assertThat(allocated(target, zeros)).isZero();
  }

  @Test
  void withoutCompressionZerosAreStoredAndHolesAreNot() {
    Block zeros = TestBlock.of(BlockKind.ZERO, RECORD, 3);
    Block holes = TestBlock.of(BlockKind.HOLE, RECORD, 5);
    assertThat(allocated("zfs:compression=off", zeros, holes)).isEqualTo(3 * RECORD);
  }

  @Test
  void zstdAbortsEarlyWhenBothQuickCodecsFail() {
    String target = "zfs:compression=zstd";
    assertThat(Targets.parse(target).model().cut().codecs())
        .containsExactly("zstd:3", "lz4", "zstd:1");
    assertThat(allocated(target, data(RECORD, 1, 8000, RECORD, RECORD))).isEqualTo(RECORD);
    assertThat(allocated(target, data(RECORD, 1, 8000, 9000, RECORD))).isEqualTo(8192);
    assertThat(allocated(target, data(RECORD, 1, 8000, RECORD, 9000))).isEqualTo(8192);
    assertThat(allocated(target, data(RECORD - 512, 1, 8000, RECORD, RECORD))).isEqualTo(8192);
    assertThat(Targets.parse(target + "-2").model().cut().codecs()).containsExactly("zstd:2");
    assertThat(Targets.parse(target + "-fast-10").model().cut().codecs())
        .containsExactly("zstd:-10");
    assertThat(Targets.parse(target + ",volblocksize=16k").model().cut())
        .isEqualTo(new Cut(16384, Tail.PAD, List.of("zstd:3")));
  }

  @ParameterizedTest
  @ValueSource(ints = {-5, 1, 2, 3, 9})
  void reframingMatchesAFrameWithoutMagicOrContentSize(int level) {
    for (int length : new int[] {512, 65536, 66048, 1 << 19, 1 << 20, 1 << 21, 1 << 22, 1 << 23}) {
      byte[] bytes = new byte[length];
      Arrays.fill(bytes, 0, length / 3, (byte) 7);
      try (BlockSizer standard = Codecs.parse("zstd:" + level).newSizer(length);
          ZstdCompressCtx bare = new ZstdCompressCtx()) {
        bare.setLevel(level).setMagicless(true).setContentSize(false);
        assertThat(ZfsCompression.reframe(standard.compressedSize(bytes, 0, length), length, level))
            .as("length %d", length)
            .isEqualTo(8 + bare.compress(bytes).length);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "stripe, 1, 131072, 0",
    "mirror, 3, 131072, 64",
    "raidz1, 3, 4096, 1",
    "raidz1, 3, 8192, 2",
    "raidz1, 5, 131072, 8",
    "raidz2, 6, 131072, 16",
    "raidz2, 8, 131072, 13",
    "raidz3, 11, 16384, 4"
  })
  void addsParityAndPadding(String layout, int width, int length, int extraSectors) {
    TargetFold fold =
        fold("zfs:layout=" + layout + ",width=" + width, List.of(data(length, 2, length)));
    Map<String, Long> details = details(fold, 1);
    assertThat(fold.allocatedBytes()).isEqualTo(2L * length);
    assertThat(details).containsEntry("parityBytes", 2L * extraSectors * 4096);
    assertThat(details)
        .containsEntry(
            "rawDiskBytes",
            2L * (length + extraSectors * 4096) + details.getOrDefault("metadataBytes", 0L));
  }

  @Test
  void histogramLeavesOutHolesAndEmbeddedBlocks() {
    TargetFold fold =
        fold(
            "zfs:dedup=on",
            List.of(
                data(RECORD, 1, 5000),
                data(RECORD, 2, RECORD),
                data(1024, 3, 1024),
                data(512, 9, 20),
                TestBlock.of(BlockKind.ZERO, RECORD, 64, 500)));
    Usage single = new Usage(1, RECORD, 8192, 8192);
    assertThat(fold.histogram())
        .containsExactly(
            new HistogramRow(1, single, single),
            new HistogramRow(
                2, new Usage(2, 132096, 132096, 135168), new Usage(5, 265216, 265216, 274432)));
    assertThat(details(fold, 4))
        .containsEntry("dedupTableEntries", 3L)
        .containsEntry("dedupTableRamBytes", 960L);
  }

  @Test
  void smallBlocksShowTheirExtraParityInDsize() {
    TargetFold fold = fold("zfs:layout=raidz2,width=6", List.of(data(4096, 1, 4096)));
    assertThat(fold.histogram().get(0).allocated().diskBytes()).isEqualTo(24 * 341);
  }
}
