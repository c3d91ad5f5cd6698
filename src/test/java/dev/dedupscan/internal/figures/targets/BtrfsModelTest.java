package dev.dedupscan.internal.figures.targets;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.CutSizer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BtrfsModelTest {
  private static final int SECTOR = 4096;
  private static final int PIECE = 128 << 10;
  private static final int CHUNK = 512 << 10;

  /** Cuts, pads and sizes a file as a scan does. */
  private static long predicted(String typed, byte[] file) throws IOException {
    Target target = Targets.parse(typed);
    Cut cut = target.model().cut();
    TargetFold fold = new TargetFold(target.model());
    try (CutSizer sizer = new CutSizer(cut)) {
      for (int at = 0; at < file.length; at += CHUNK) {
        int length = cut.tail().paddedLength(Math.min(CHUNK, file.length - at), at == 0, cut);
        byte[] block = Arrays.copyOfRange(file, at, at + length);
        Block sized =
            TestBlock.data(length, 1, sizer.measure(ByteBuffer.wrap(block), 0, length, new int[1]));
        sized.remainder = cut.tail().isRemainder(length);
        fold.add(sized);
      }
    }
    return fold.allocatedBytes();
  }

  /** Walks a whole file sector by sector, with no cuts or padding. */
  private static long simulated(byte[] file) {
    if (file.length <= SECTOR) {
      int stored = Math.min(file.length, Zstd.compress(file, 3).length);
      return stored <= 2048 ? stored : SECTOR;
    }
    long sectors = 0;
    boolean failed = false;
    for (int at = 0; at < file.length; at += PIECE) {
      byte[] piece = Arrays.copyOfRange(file, at, Math.min(file.length, at + PIECE));
      int raw = (piece.length + SECTOR - 1) / SECTOR;
      int packed = (Zstd.compress(piece, 3).length + SECTOR - 1) / SECTOR;
      failed = (failed && at % CHUNK != 0) || packed + 1 > raw;
      sectors += failed ? raw : packed;
    }
    return sectors * SECTOR;
  }

  private static byte[] mixed(Random random, int length) {
    byte[] file = new byte[length];
    int alphabet = 0;
    for (int i = 0; i < length; i++) {
      if (i % PIECE == 0) {
        alphabet = 1 << 4 * random.nextInt(3);
      }
      file[i] = (byte) (1 + random.nextInt(alphabet));
    }
    return file;
  }

  @Test
  void agreesWithASimulationAtEveryBoundary() throws IOException {
    Random random = new Random(1);
    for (int start : new int[] {0, PIECE, 3 * PIECE, CHUNK, CHUNK + PIECE}) {
      for (int rest : new int[] {1, 2, 2048, 2049, SECTOR, SECTOR + 1, 9000, PIECE}) {
        for (int round = 0; round < 4; round++) {
          byte[] file = mixed(random, start + rest);
          assertThat(predicted("btrfs", file))
              .as("%d + %d bytes", start, rest)
              .isEqualTo(simulated(file));
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2k, 2048, 2048",
    "2k, 2049, 4096",
    "0, 1, 4096",
    "4k, 4095, 4095",
    "2k, 524289, 528384",
    "2k, 131073, 135168"
  })
  void inlinesOnlySmallWholeFiles(String maxInline, int length, long expected) throws IOException {
    assertThat(predicted("btrfs:compress-force=no,max_inline=" + maxInline, new byte[length]))
        .isEqualTo(expected);
  }

  @Test
  void storesZerosButNotHoles() throws IOException {
    assertThat(predicted("btrfs", new byte[CHUNK])).isEqualTo(4 * SECTOR);
    assertThat(TestBlock.allocated("btrfs", TestBlock.of(BlockKind.HOLE, CHUNK, 2, 4 * SECTOR)))
        .isZero();
  }

  @Test
  void pagedZlibGivesUpOnARandomStart() throws IOException {
    byte[] start = new byte[3 * SECTOR];
    new Random(2).nextBytes(start);
    byte[] file = Arrays.copyOf(start, PIECE);
    assertThat(predicted("btrfs:compress-force=zlib,large-folios=off", file)).isEqualTo(PIECE);
    assertThat(predicted("btrfs:compress-force=zlib", file)).isEqualTo(4 * SECTOR);
  }

  @Test
  void zlibCountsTheFlushAndTheTrailer() throws IOException {
    byte[] file = "an inline file ".repeat(200).getBytes(StandardCharsets.UTF_8);
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    try (OutputStream zlib = new DeflaterOutputStream(stream, new Deflater(3), true)) {
      zlib.write(file);
      zlib.flush();
    }
    assertThat(predicted("btrfs:compress-force", file)).isEqualTo(stream.size());
  }
}
