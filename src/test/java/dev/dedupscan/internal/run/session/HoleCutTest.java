package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Btrfs starts its extents anew after each hole. */
class HoleCutTest extends ChunkedScanTest {
  private static final int SECTOR = 4096;
  private static final int EXTENT = 128 << 10;

  @Override
  String target() {
    return "btrfs:compress-force=zstd:1";
  }

  @Override
  double errorAfterRetry() {
    return 0.01;
  }

  @Override
  long expected() {
    long bytes = 0;
    for (Sparse file : files) {
      int length = file.bytes().length;
      for (int sector = file.holes().nextClearBit(0); sector * SECTOR < length; ) {
        int hole = file.holes().nextSetBit(sector);
        int end = hole < 0 ? length : hole * SECTOR;
        bytes += stretch(Arrays.copyOfRange(file.bytes(), sector * SECTOR, end), length <= SECTOR);
        sector = file.holes().nextClearBit((end + SECTOR - 1) / SECTOR);
      }
    }
    return bytes;
  }

  private static long stretch(byte[] data, boolean mayBeInline) {
    int inline = Math.min(data.length, Zstd.compress(data, 1).length);
    if (mayBeInline && inline <= 2048) {
      return inline;
    }
    long sectors = 0;
    boolean failed = false;
    for (int at = 0; at < data.length; at += EXTENT) {
      byte[] extent = Arrays.copyOfRange(data, at, Math.min(data.length, at + EXTENT));
      int raw = (extent.length + SECTOR - 1) / SECTOR;
      int packed = (Zstd.compress(extent, 1).length + SECTOR - 1) / SECTOR;
      failed = (failed && at % (4 * EXTENT) != 0) || packed >= raw;
      sectors += failed ? raw : packed;
    }
    return sectors * SECTOR;
  }

  @Test
  void aSpotCheckFreesHolesToo() throws IOException {
    writeFiles(7);
    options.set(Options.SPOT_CHECK, true);
    Report report = run();
    assertThat(codes(report)).contains("sparse-sample");
    assertThat(report.targets().get(0).allocatedBytes().value())
        .isBetween(expected() * 97 / 100, expected() * 103 / 100);
  }
}
