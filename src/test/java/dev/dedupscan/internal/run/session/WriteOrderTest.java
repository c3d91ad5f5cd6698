package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dedupscan.Configs;
import dev.dedupscan.SavedScans;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.settings.ImageMode;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.ReportFigures;
import dev.dedupscan.testing.Sessions;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** VDO's figure depends on the order of the data, and on no other order. */
class WriteOrderTest extends StorageTest {
  private static final int BLOCK = 4096;

  /**
   * Stretches of large fragments and of small ones, which fill each other's gaps only if shuffled.
   */
  private static byte[] stretch(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    byte[] bytes = new byte[MIB];
    int usual = seed / 8 % 2 == 0 ? 2600 : 1000;
    byte[] noise = new byte[BLOCK];
    for (int at = 0; at < MIB; at += BLOCK) {
      random.nextBytes(noise);
      System.arraycopy(noise, 0, bytes, at, usual + random.nextInt(300));
    }
    return bytes;
  }

  private void writeDisks() throws IOException {
    for (int disk = 0; disk < 2; disk++) {
      try (OutputStream out = Files.newOutputStream(data.resolve("disk" + disk))) {
        for (int i = 0; i < 16; i++) {
          out.write(stretch(i + 8 * disk));
        }
      }
    }
    options.set(Options.TARGET, List.of("vdo"));
    options.set(Options.IMAGES, ImageMode.RAW);
  }

  private static long allocated(Report report) {
    return report.targets().get(0).allocatedBytes().value();
  }

  @Test
  void threadsSpillsResumesAndMergesChangeNothing() throws Exception {
    writeDisks();
    long whole = allocated(run());
    // Large fragments take a block each, and three small ones share one.
    assertThat(whole).isBetween(16L * MIB + 8 * MIB / 4, 16L * MIB + 8 * MIB / 3 + MIB / 2);
    assertThat(
            allocated(Sessions.run(Configs.of(config(), Configs.tiny(3, 65_536), FileOpener.REAL))))
        .isEqualTo(whole);

    List<Path> saved = List.of(dir.resolve("0.dds"), dir.resolve("1.dds"));
    for (int disk = 0; disk < 2; disk++) {
      Sessions.save(
          ScanSettings.builder().paths(data.resolve("disk" + disk)).targets("vdo"),
          saved.get(disk));
    }
    assertThat(allocated(SavedScans.of(saved).report())).isEqualTo(whole);

    keepCheckpoint();
    CompletableFuture<Session> started = new CompletableFuture<>();
    storage.beforeRead =
        (name, from, to) -> {
          if (from > 5 * MIB) {
            started.join().stop();
          }
        };
    try (Session session = start()) {
      started.complete(session);
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    heal();
    assertThat(allocated(run())).isEqualTo(whole);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 256})
  void withoutDedupEachCopyOfAPatternTakesItsPlace(int distinctBlocks) throws IOException {
    byte[] pattern = new byte[MIB];
    for (int block = 0; block < MIB / BLOCK; block++) {
      Arrays.fill(pattern, block * BLOCK, (block + 1) * BLOCK, (byte) -1);
      pattern[block * BLOCK] = (byte) (block % distinctBlocks);
    }
    try (OutputStream out = Files.newOutputStream(data.resolve("disk"))) {
      out.write(stretch(0));
      for (int copy = 0; copy < 70; copy++) {
        out.write(pattern);
      }
    }
    options.set(Options.TARGET, List.of("vdo:dedup=off"));
    // The large fragments take a block each, and 14 of the others share one.
    assertThat(allocated(run())).isCloseTo(MIB + 70L * MIB / 14, withinPercentage(2));
  }

  @Test
  void oneHugeSparseFileDoesNotMakeATreeAVolume() throws IOException {
    for (int i = 0; i < 30; i++) {
      write("file" + i, 100);
    }
    try (RandomAccessFile sparse = new RandomAccessFile(data.resolve("lastlog").toFile(), "rw")) {
      sparse.setLength(1L << 37);
    }
    options.set(Options.TARGET, List.of("vdo"));
    assertThat(codes(run())).containsExactly("best-case");
  }

  @Test
  void aSampledScanCoversTheExactFigure() throws IOException {
    writeDisks();
    Report exact = run();
    options.set(Options.COMPRESS_SAMPLE, 2L);
    ReportFigures.assertCovers(run(), exact);
  }

  @Test
  void pastItsLimitTheSampleIsTheSameInAnyOrder() throws IOException {
    options.paths.clear();
    options.set(Options.TARGET, List.of("vdo"));
    options.setTyped(Options.HASH, "xxh3");
    long rising = allocated(stream(IntStream.range(0, 1200)));
    assertThat(allocated(stream(IntStream.range(0, 1200).map(i -> 1199 - i)))).isEqualTo(rising);
    assertThat(rising).isBetween(760L * MIB, 830L * MIB);
  }

  private Report stream(IntStream seeds) throws IOException {
    try (ScanSession session = start().withIndex()) {
      StreamSplitter stream = session.open("disk");
      for (int seed : seeds.toArray()) {
        stream.write(ByteBuffer.wrap(stretch(seed)));
      }
      stream.close();
      return session.finish();
    }
  }
}
