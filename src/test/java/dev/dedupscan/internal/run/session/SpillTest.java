package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.Configs;
import dev.dedupscan.SavedScans;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.report.DryRun;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.FaultyDisk;
import dev.dedupscan.testing.FaultyDisk.Operation;
import dev.dedupscan.testing.Folders;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import dev.dedupscan.testing.Warnings;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A scan past its budget: where it spills, what it says beforehand, and how it meets a bad disk.
 */
class SpillTest {
  private static final Budget TINY = Configs.tiny(2, 64 << 10);

  @TempDir Path dir;
  private Path spill;
  private byte[] noise;

  @BeforeEach
  void writeData() throws IOException {
    spill = Files.createDirectory(dir.resolve("spill"));
    noise = TestData.noise(1, 1 << 20);
    Files.write(dir.resolve("noise"), noise);
  }

  private ScanSettings.Builder settings() {
    return ScanSettings.builder().paths(dir).blockSizes(512).spillDirectories(spill);
  }

  @Test
  void spillsArePrivateStripedUnscannedAndRemoved() throws IOException {
    Path second = Files.createDirectory(dir.resolve("second"));
    ScanConfig config =
        Configs.of(settings().spillDirectories(second), TINY, FaultyDisk.sound().inPortionsOf(37));
    try (ScanSession session = ScanSession.start(config, ScanListener.NONE)) {
      Report report = session.finish();
      NaiveCount.assertAgrees(report, List.of(noise));
      assertThat(report.method().scans().get(0).spilledBytes()).isPositive();
      // Another scan of the same tree neither reads nor clears the files of this one.
      NaiveCount.assertAgrees(Scan.run(settings().build()), List.of(noise));
      for (Path parent : List.of(spill, second)) {
        Path own = parent.resolve(Folders.names(parent).get(0));
        assertThat(Files.getPosixFilePermissions(own))
            .isEqualTo(PosixFilePermissions.fromString("rwx------"));
        assertThat(Folders.names(own)).hasSizeGreaterThan(50);
      }
    }
    assertThat(spill).isEmptyDirectory();
    assertThat(second).isEmptyDirectory();
  }

  @Test
  void killedRunsFilesAreClearedByAScanOrAReport() throws IOException {
    Path saved = dir.resolve("a.dds");
    for (boolean scanning : List.of(true, false)) {
      Path abandoned = Files.createDirectory(spill.resolve("dedupscan-spill-1-1-1"));
      Files.createFile(abandoned.resolve("lock"));
      Files.createFile(abandoned.resolve("0.run"));
      if (scanning) {
        Sessions.save(settings(), saved);
      } else {
        SavedScans.of(List.of(saved)).withSpillDirectories(spill).report();
      }
      assertThat(spill).isEmptyDirectory();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 70, 600})
  void fullDiskEndsTheScanAndLeavesNothing(int write) {
    FaultyDisk full = FaultyDisk.fullAt(write, ".run");
    assertThatThrownBy(() -> Sessions.run(Configs.of(settings(), TINY, full)))
        .isInstanceOf(IOException.class)
        .hasMessageContainingAll(spill.toString(), "No space left on device", "--memory");
    assertThat(full.openFiles()).isZero();
    assertThat(spill).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 200})
  void fullDiskDuringASaveLeavesTheEarlierFileAndAllowsAnotherTry(int write) throws IOException {
    Path file = spill.resolve("a.dds");
    Sessions.save(ScanSettings.builder(), file);
    byte[] earlier = Files.readAllBytes(file);
    AtomicInteger left = new AtomicInteger(write);
    FaultyDisk fullOnce =
        new FaultyDisk(
            (disk, operation, path) -> {
              if (operation == Operation.WRITE && left.decrementAndGet() == 0) {
                throw new IOException("No space left on device");
              }
            });
    Budget roomy = new Budget(64 << 20, 2, 2, 2, 64 << 10, 64, 4096, 32 << 20);
    try (ScanSession session =
        ScanSession.start(
            Configs.of(settings().outputFiles(file), roomy, fullOnce), ScanListener.NONE)) {
      session.finish();
      assertThatThrownBy(() -> session.save(file))
          .hasMessageContainingAll("cannot save to " + file, "No space left on device");
      assertThat(file).hasBinaryContent(earlier);
      assertThat(Folders.names(spill)).containsExactly("a.dds");
      session.save(file);
    }
    NaiveCount.assertAgrees(SavedScans.of(List.of(file)).report(), List.of(noise));
  }

  @Test
  void bitFlippedInASpillEndsTheScan() {
    AtomicBoolean flipped = new AtomicBoolean();
    FaultyDisk rotting =
        new FaultyDisk(
            (disk, operation, file) -> {
              if (operation == Operation.READ && !flipped.getAndSet(true)) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[bytes.length / 2] ^= 1;
                Files.write(file, bytes);
              }
            });
    assertThatThrownBy(() -> Sessions.run(Configs.of(settings(), TINY, rotting)))
        .hasMessageContainingAll(spill.toString(), "is damaged");
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void dryRunWritesNothingAndItsWorstCaseIsCloseAboveTheRealSpill() throws IOException {
    Files.write(dir.resolve("noise"), TestData.noise(2, 48 << 20));
    assertThat(
            Scan.dryRun(settings().memory(64 << 20).build(), ScanListener.NONE)
                .worstCaseSpillBytes())
        .isZero();
    Budget budget = new Budget(16 << 20, 2, 2, 2, 256 << 10, 64, 4096, 3 << 19);
    ScanConfig config = Configs.of(settings().hash("xxh3"), budget, FileOpener.REAL);
    DryRun estimate = Session.dryRun(config, ScanListener.NONE);
    assertThat(estimate.files()).isEqualTo(1);
    assertThat(estimate.bytes()).isEqualTo(48 << 20);
    assertThat(spill).isEmptyDirectory();
    long spilled = Sessions.run(config).method().scans().get(0).spilledBytes();
    assertThat(spilled)
        .isBetween(estimate.worstCaseSpillBytes() / 5, estimate.worstCaseSpillBytes());
  }

  @Test
  void scanWarnsIfTheWorstCaseWouldNotFit() throws IOException {
    // A sparse guest disk of 4 TiB in each file, enough of them to pass any disk's free space.
    long files = 1 + Files.getFileStore(spill).getUsableSpace() / (100L << 30);
    for (long i = 0; i < files; i++) {
      try (RandomAccessFile file = new RandomAccessFile(dir.resolve("sparse" + i).toFile(), "rw")) {
        file.setLength(4L << 40);
      }
    }
    Warnings warnings = new Warnings();
    try (Scan scan = Scan.start(settings().memory(64 << 20).build(), warnings)) {
      assertThat(scan.finish().status()).isEqualTo(Report.Status.COMPLETE);
    }
    assertThat(warnings.heard)
        .singleElement()
        .asString()
        .contains("If no block repeats", spill + " has room for", "--spill-dir");
  }
}
