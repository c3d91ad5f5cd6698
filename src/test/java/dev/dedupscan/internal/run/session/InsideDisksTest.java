package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dedupscan.SavedScans;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.DiskSummary;
import dev.dedupscan.report.FileSystemSummary;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole scans of a disk with two file systems, swap and deleted files. */
class InsideDisksTest extends StorageTest {
  private static final int FS_BYTES = 12 * MIB;
  private static final int DELETED = 3 * MIB;
  private static final int[] STARTS = {63 * 512, 13 * MIB, 26 * MIB};
  private static final int DISK_BYTES = 28 * MIB;

  private Shell shell;
  private Path disk;

  /** The disk with zeros wherever dumpe2fs, or the size of swap, says that there is free space. */
  private byte[] trimmed;

  @BeforeEach
  void makeDisk() throws IOException {
    shell = new Shell(dir);
    shell.assume("command -v sfdisk mke2fs; mkdir files");
    disk = data.resolve("vm.img");
    shell.run(
        "truncate -s 28m data/vm.img; printf '63,24576\\n26624,24576\\n53248,2048,82\\n' | sfdisk -q data/vm.img");
    Files.write(dir.resolve("files/kept"), TestData.noise(1, 2 * MIB));
    trimmed = Files.readAllBytes(disk);
    for (int i = 0; i < 2; i++) {
      Files.write(dir.resolve("files/gone"), TestData.noise(2 + i, DELETED));
      shell.run(
          "rm -f fs; mke2fs -q -t ext4 -b 4096 -O ^has_journal -d files fs 12m; debugfs -w -R 'rm gone' fs");
      byte[] fs = Files.readAllBytes(dir.resolve("fs"));
      DiskFiles.write(disk, STARTS[i], fs);
      for (Matcher run =
              Pattern.compile("(\\d+)(?:-(\\d+))?")
                  .matcher(
                      shell
                          .run("dumpe2fs fs | grep '^  Free blocks'")
                          .replaceFirst("^dumpe2fs.*", ""));
          run.find(); ) {
        Arrays.fill(
            fs,
            Integer.parseInt(run.group(1)) * 4096,
            (Integer.parseInt(run.group(run.group(2) == null ? 1 : 2)) + 1) * 4096,
            (byte) 0);
      }
      System.arraycopy(fs, 0, trimmed, STARTS[i], FS_BYTES);
    }
    shell.run("truncate -s 1m swap; mkswap -q swap");
    byte[] header = DiskFiles.read(dir.resolve("swap"), 0, 4096);
    DiskFiles.write(disk, STARTS[2], TestData.noise(9, MIB / 2));
    DiskFiles.write(disk, STARTS[2], header);
    System.arraycopy(header, 0, trimmed, STARTS[2], header.length);
  }

  @AfterEach
  void unmount() throws IOException {
    shell.close();
  }

  private void expect(boolean skip, boolean align) throws IOException {
    options.set(Options.SKIP_FREE_SPACE, skip);
    options.set(Options.ALIGN_PARTITIONS, align);
    byte[] bytes = skip ? trimmed : Files.readAllBytes(disk);
    int[] edges =
        align
            ? new int[] {
              0,
              STARTS[0],
              STARTS[0] + FS_BYTES,
              STARTS[1],
              STARTS[1] + FS_BYTES,
              STARTS[2],
              STARTS[2] + MIB,
              DISK_BYTES
            }
            : new int[] {0, DISK_BYTES};
    for (int i = 1; i < edges.length; i++) {
      contents.add(Arrays.copyOfRange(bytes, edges[i - 1], edges[i]));
    }
  }

  private void assertFigures(Report report) {
    assertThat(report.status()).isEqualTo(Report.Status.COMPLETE);
    assertThat(report.input().files()).isEqualTo(1);
    assertThat(report.input().bytes()).isEqualTo(DISK_BYTES);
    for (BlockSizeResult result : report.results()) {
      assertThat(NaiveCount.Figures.of(result))
          .isEqualTo(NaiveCount.count(contents, result.blockSize(), List.of("lz4")));
    }
    boolean skip = options.get(Options.SKIP_FREE_SPACE);
    assertThat(report.input().disks())
        .extracting(DiskSummary::path)
        .containsExactly(disk.toString());
    assertThat(report.input().disks().get(0).fileSystems())
        .extracting(
            FileSystemSummary::place,
            FileSystemSummary::type,
            FileSystemSummary::bytes,
            FileSystemSummary::deletedDataBytes)
        .containsExactly(
            tuple(
                "partition 1",
                "ext4",
                (long) FS_BYTES,
                skip
                    ? null
                    : report.input().disks().get(0).fileSystems().get(0).deletedDataBytes()),
            tuple("partition 2", "ext4", (long) FS_BYTES, skip ? null : (long) DELETED),
            tuple("partition 3", "swap", (long) MIB, skip ? null : MIB / 2 - 4096L));
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void theFiguresAreThoseOfANaiveCount(boolean skip, boolean align) throws IOException {
    expect(skip, align);
    options.set(Options.BLOCK_SIZE, List.of(4096));
    options.set(Options.BLOCK_SIZE, List.of(50_000));
    options.set(Options.DIRECT, align);
    Report report = run();
    assertFigures(report);
    assertThat(codes(report).contains("misaligned-partition")).isEqualTo(!align);
    assertThat(codes(report).contains("deleted-data")).isEqualTo(!skip);
    if (skip) {
      assertThat(storage.bytesRead.get()).as("free space is not read").isLessThan(8L * MIB);
    } else {
      assertThat(report.input().notes())
          .anyMatch(note -> note.matches("6.(49|50) MiB of .*vm.img is deleted data.*"));
    }
  }

  @ParameterizedTest
  @CsvSource({"false,false", "true,false", "false,true", "true,true"})
  void aResumedAndSavedScanGivesTheSame(boolean skip, boolean align) throws IOException {
    expect(skip, align);
    keepCheckpoint();
    options.set(Options.VOLUMES, VolumeRule.of(VolumeMode.FILES));
    options.set(Options.READERS, 1);
    // The first run ends early in the second partition, which is as large as the first.
    for (long stop : new long[] {STARTS[0] + 2 * MIB, STARTS[1] + MIB}) {
      CompletableFuture<Session> started = new CompletableFuture<>();
      storage.beforeRead =
          (name, from, to) -> {
            if (to - from > 100_000 && from >= stop - MIB / 2) {
              started.join().stop();
            }
          };
      try (Session session = start()) {
        started.complete(session);
        assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
      }
    }
    heal();
    try (Session session = start()) {
      session.withIndex().save(dir.resolve("saved.dds"));
      assertFigures(session.finish());
      assertThat(codes(session.finish())).doesNotContain("files-gone");
      assertThat(SavedScans.of(List.of(dir.resolve("saved.dds"))).report().input())
          .isEqualTo(session.finish().input());
    }
  }

  @Test
  void twoScansOfOnePathListTwoDisks() throws IOException {
    for (String name : List.of("a.dds", "b.dds")) {
      Sessions.save(ScanSettings.builder().paths(disk), dir.resolve(name));
    }
    Report merged =
        SavedScans.of(List.of(dir.resolve("a.dds"), dir.resolve("b.dds")))
            .withOverlap(true)
            .report();
    assertThat(merged.input().disks())
        .extracting(one -> one.fileSystems().get(1).deletedDataBytes())
        .containsExactly((long) DELETED, (long) DELETED);
  }

  @Test
  void scansThatCountDisksDifferentlyMergeWithAWarning() throws IOException {
    Sessions.save(ScanSettings.builder().paths(disk), dir.resolve("a.dds"));
    Sessions.save(ScanSettings.builder().paths(disk).skipFreeSpace(true), dir.resolve("b.dds"));
    assertThat(
            codes(
                SavedScans.of(List.of(dir.resolve("a.dds"), dir.resolve("b.dds")))
                    .withOverlap(true)
                    .report()))
        .contains("options-differ");
  }

  @Test
  void aDiskThatOneRunCouldNotDivideGetsNoPartialFigures() throws IOException {
    keepCheckpoint();
    storage.beforeRead =
        (name, from, to) -> {
          if (to > DISK_BYTES - 2 * MIB && to < DISK_BYTES) {
            throw FaultyStorage.error(FaultyStorage.LASTING);
          }
        };
    assertThat(run().status()).isEqualTo(Report.Status.READ_ERRORS);
    heal();
    options.set(Options.RETRY_ERRORS, true);
    assertThat(run().input().disks().get(0).fileSystems())
        .extracting(FileSystemSummary::place, FileSystemSummary::deletedDataBytes)
        .containsExactly(tuple("whole disk", null));
  }

  @Test
  void aDiskThatIsPartitionedAnewBetweenRunsIsAnError() throws IOException {
    options.set(Options.ALIGN_PARTITIONS, true);
    keepCheckpoint();
    CompletableFuture<Session> started = new CompletableFuture<>();
    storage.beforeRead =
        (name, from, to) -> {
          if (to - from > 100_000) {
            started.join().stop();
          }
        };
    try (Session session = start()) {
      started.complete(session);
      session.finish();
    }
    heal();
    shell.run("sfdisk -q --delete data/vm.img 2");
    assertThat(run().input().errors())
        .singleElement()
        .asString()
        .contains("not those that an earlier run found");
  }

  @Test
  void aBadSectorInAMapCostsOnlyThatMapAndItsOwnBlock() throws IOException {
    options.set(Options.SKIP_FREE_SPACE, true);
    long descriptors = STARTS[1] + 4096;
    storage.beforeRead =
        (name, from, to) -> {
          if (from <= descriptors && descriptors < to && to - from != 68 << 10) {
            throw FaultyStorage.error(FaultyStorage.LASTING);
          }
        };
    Report report = run();
    assertThat(report.input().unreadableBytes()).isEqualTo(4096);
    assertThat(codes(report)).contains("counted-whole");
    assertThat(report.input().disks().get(0).fileSystems())
        .extracting(one -> one.freeBytes() != null)
        .containsExactly(true, false, true);
  }

  @Test
  void imagesDevicesAndSpotChecksSeeTheSameFreeSpace() throws IOException {
    expect(true, false);
    long empty = NaiveCount.count(contents, 4096, List.of()).zeroBytes();
    new Qemu(dir).img("convert -c -O qcow2 data/vm.img vm.qcow2");
    for (Path path :
        List.of(
            dir.resolve("vm.qcow2"),
            shell.loopDevice("-r data/vm.img"),
            shell.loopDevice("-r vm.qcow2"))) {
      options.paths.set(0, Location.of(path));
      for (boolean spotCheck : List.of(false, true)) {
        options.set(Options.SPOT_CHECK, spotCheck);
        assertThat(run().results().get(0).zeroBytes().value()).isEqualTo(empty);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mkfs.ext4 -q", "mkfs.xfs -q"})
  void skippingFreeSpaceEqualsARealTrim(String mkfs) throws IOException {
    shell.run("truncate -s 320m real; mkdir mnt; " + mkfs + " real");
    shell.mount("-o loop real", "mnt");
    for (int i = 0; i < 40; i++) {
      Files.write(dir.resolve("mnt/" + i), TestData.noise(i, 1 + 40_000 * i));
    }
    shell.run("sync -f mnt; rm mnt/*[05]; sync -f mnt");
    options.paths.set(0, Location.of(dir.resolve("real")));
    options.set(Options.SKIP_FREE_SPACE, true);
    assertThat(codes(run())).contains("free-space-approximate");
    shell.close();
    // Each mount writes to the journal, so the disk that is not trimmed is mounted once more too.
    shell.run("cp real trimmed");
    for (String name : List.of("real", "trimmed")) {
      shell.mount("-o loop " + name, "mnt");
      shell.run(name.equals("real") ? "true" : "fstrim mnt");
      shell.close();
    }
    Report skipped = run();
    assertThat(codes(skipped)).isEmpty();
    options.set(Options.SKIP_FREE_SPACE, false);
    Report untrimmed = run();
    options.paths.set(0, Location.of(dir.resolve("trimmed")));
    long real = run().results().get(0).dataBytes().value();
    assertThat(skipped.results().get(0).dataBytes().value()).isCloseTo(real, withinPercentage(0.5));
    assertThat(untrimmed.input().disks().get(0).fileSystems().get(0).deletedDataBytes())
        .isGreaterThan(5L * MIB)
        .isCloseTo(untrimmed.results().get(0).dataBytes().value() - real, withinPercentage(1));
  }
}
