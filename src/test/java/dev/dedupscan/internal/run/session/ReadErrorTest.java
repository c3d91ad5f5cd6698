package dev.dedupscan.internal.run.session;

import static dev.dedupscan.testing.FaultyStorage.error;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.settings.ImageMode;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad areas cost only their blocks, and a retry reads only those. */
class ReadErrorTest extends StorageTest {
  private void failBetween(long first, long end, int number) {
    storage.beforeRead =
        (name, from, to) -> {
          if (from < end && to > first) {
            throw error(number);
          }
        };
  }

  @ParameterizedTest
  @CsvSource({"1,1", "8,3", "100,1", "300,8"})
  void aBadAreaWithinARangeOrTwoLosesOnlyItsSectors(int sectors, int readers) throws IOException {
    write("disk", 6 * MIB);
    options.set(Options.READERS, readers);
    failBetween(2 * MIB - 40_960, 2 * MIB - 40_960 + 4096L * sectors, FaultyStorage.LASTING);
    Report report = run();
    assertThat(report.input().unreadableBytes()).isEqualTo(4096L * sectors);
    assertThat(report.results().get(0).uniqueBytes().value()).isEqualTo(6 * MIB - 4096L * sectors);
  }

  @ParameterizedTest
  @ValueSource(longs = {200L << 20, 8L << 40})
  void aDeadAreaIsCrossedInFewReads(long dead) throws IOException {
    long size = 8 * MIB + dead + 200 * MIB;
    try (RandomAccessFile file = new RandomAccessFile(data.resolve("disk").toFile(), "rw")) {
      file.setLength(size);
    }
    options.set(Options.READ_HOLES, true);
    options.set(Options.IMAGES, ImageMode.RAW);
    failBetween(8 * MIB, 8 * MIB + dead, FaultyStorage.LASTING);
    InputSummary input = run().input();
    assertThat(storage.failedReads.get()).isLessThan(2000);
    assertThat(input.unreadableBytes()).isBetween(dead, dead + dead / 4);
    assertThat(input.bytes()).isEqualTo(size - input.unreadableBytes());
  }

  @Test
  void aDeviceThatIsGoneIsGivenUp() throws IOException {
    write("disk", 40 * MIB);
    options.set(Options.IMAGES, ImageMode.RAW);
    options.set(Options.READERS, 1);
    failBetween(MIB, Long.MAX_VALUE, FaultyStorage.ENODEV);
    assertThat(run().input().unreadableBytes()).isEqualTo(39 * MIB);
    assertThat(storage.failedReads).hasValue(2);
  }

  @ParameterizedTest
  @ValueSource(ints = {FaultyStorage.EIO, FaultyStorage.ESTALE})
  void errorsThatPassCostNothing(int number) throws IOException {
    write("a/small", 1000);
    write("large", 3 * MIB);
    Set<String> failed = ConcurrentHashMap.newKeySet();
    FaultyStorage.PathHook once =
        call -> {
          if (failed.add(call)) {
            throw error(number);
          }
        };
    storage.beforeStat = name -> once.run("stat " + name);
    storage.beforeOpen = name -> once.run("open " + name);
    storage.beforeRead = (name, from, to) -> once.run(name + from);
    assertWhole(run());
    assertThat(failed).hasSizeGreaterThan(8);
  }

  /** Each retry heals some sectors and breaks others, so blocks are lost in ever new patterns. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void retriesCountEveryLostBlockOnce(int seed) throws IOException {
    Random random = new Random(seed);
    for (int i = 0; i < 6; i++) {
      write("f" + i, 1 + random.nextInt(3 * MIB));
    }
    keepCheckpoint();
    options.set(Options.RETRY_ERRORS, true);
    options.set(Options.DIRECT, seed % 2 == 0);
    options.set(Options.VOLUMES, VolumeRule.of(seed > 2 ? VolumeMode.FILES : VolumeMode.NONE));
    options.set(Options.BLOCK_SIZE, List.of(10_000, 4096, 131_072));
    for (int run = 0; run < 3; run++) {
      long salt = random.nextLong();
      String refused = "f" + random.nextInt(run == 0 ? 6 : 12);
      storage.beforeOpen =
          name -> {
            if (name.endsWith(refused)) {
              throw new AccessDeniedException(name);
            }
          };
      storage.beforeRead =
          (name, from, to) -> {
            for (long sector = from / 4096; sector * 4096 < to; sector++) {
              if (SplitMix.of(salt + name.charAt(name.length() - 1), sector / 3) % 5 == 0) {
                throw error(FaultyStorage.LASTING);
              }
            }
          };
      Report partial = run();
      assertThat(partial.status()).isEqualTo(Report.Status.READ_ERRORS);
      assertThat(partial.input().bytes() + partial.input().unreadableBytes())
          .isEqualTo(contents.stream().mapToLong(bytes -> bytes.length).sum());
    }
    heal();
    assertWhole(run());
    assertThat(options.get(Options.CHECKPOINT)).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyARetryGoesOnFromAScanThatEndedWithErrors(boolean retry) throws IOException {
    write("file", 3 * MIB + 1);
    keepCheckpoint();
    failBetween(MIB, MIB + 1, FaultyStorage.LASTING);
    assertThat(run().notes()).anyMatch(note -> note.contains("--retry-errors"));
    heal();
    options.set(Options.RETRY_ERRORS, retry);
    assertWhole(run());
    assertThat(storage.bytesRead).hasValue(retry ? 4096 : 3 * MIB + 1);
  }

  @Test
  void anImageWhoseProbeFailsIsAnErrorAndNeverItsOwnBytes() throws IOException {
    Qemu qemu = new Qemu(dir);
    qemu.raw("guest", 3 * MIB, 1);
    qemu.img("convert -c -O qcow2 guest data/vm.qcow2");
    contents.add(Files.readAllBytes(dir.resolve("guest")));
    keepCheckpoint();
    options.set(Options.RETRY_ERRORS, true);
    // Only a probe reads just the first 4 KiB.
    storage.beforeRead =
        (name, from, to) -> {
          if (to == 4096) {
            throw error(FaultyStorage.LASTING);
          }
        };
    Report report = run();
    assertThat(report.status()).isEqualTo(Report.Status.READ_ERRORS);
    assertThat(report.input().bytes()).isZero();
    heal();
    assertWhole(run());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetryReadsAFileThatHasGrownOrMoved(boolean moved) throws IOException {
    write("other", 1000);
    Path file = write("file", 3 * MIB + 1);
    keepCheckpoint();
    options.set(Options.RETRY_ERRORS, true);
    storage.beforeOpen =
        name -> {
          if (name.endsWith("file")) {
            throw new AccessDeniedException(name);
          }
        };
    assertThat(run().input().errorCount()).isOne();
    if (moved) {
      Files.move(file, data.resolve("moved"));
    } else {
      contents.remove(1);
      write("file", 5 * MIB + 1);
    }
    heal();
    InputSummary input = run().input();
    assertThat(input.files()).isEqualTo(2);
    assertThat(input.bytes()).isEqualTo(1001 + (moved ? 3 : 5) * MIB);
  }

  @Test
  void eachRetryCrossesADeadAreaInFewReads() throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(data.resolve("disk").toFile(), "rw")) {
      file.setLength(220 * MIB);
    }
    options.set(Options.READ_HOLES, true);
    options.set(Options.IMAGES, ImageMode.RAW);
    options.set(Options.RETRY_ERRORS, true);
    keepCheckpoint();
    options.set(Options.BLOCK_SIZE, List.of(4096, 10_000, 65_536, 131_072));
    failBetween(8 * MIB, 208 * MIB, FaultyStorage.LASTING);
    for (int run = 0; run < 4; run++) {
      InputSummary input = run().input();
      assertThat(input.bytes() + input.unreadableBytes()).isEqualTo(220 * MIB);
      assertThat(storage.failedReads.getAndSet(0)).isBetween(1L, 1000L);
    }
  }

  @Test
  void aFailedReadOfASecondNameIsAnError() throws IOException {
    Files.createLink(data.resolve("second"), write("first", 1000));
    options.set(Options.VOLUMES, VolumeRule.of(VolumeMode.FILES));
    AtomicInteger opens = new AtomicInteger();
    options.set(Options.READERS, 1);
    storage.beforeOpen =
        name -> {
          if (opens.incrementAndGet() == 2) {
            throw new AccessDeniedException(name);
          }
        };
    assertThat(run().status()).isEqualTo(Report.Status.READ_ERRORS);
  }
}
