package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.Configs;
import dev.dedupscan.internal.core.settings.ImageMode;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A cut whose boundaries depend on each other gives the figures of one pass over each file, however
 * the scan goes. Each subclass brings a cut, and that pass.
 */
abstract class ChunkedScanTest extends StorageTest {
  /** The bytes of each file, and which of its sectors are holes. */
  final List<Sparse> files = new ArrayList<>();

  record Sparse(byte[] bytes, BitSet holes) {}

  abstract String target();

  /** What the target allocates for the files, worked out without the engine. */
  abstract long expected() throws IOException;

  /** How far a scan that had to go round errors may be off afterwards. */
  abstract double errorAfterRetry();

  @BeforeEach
  void chooseTarget() {
    options.set(Options.TARGET, List.of(target()));
    options.set(Options.IMAGES, ImageMode.RAW);
  }

  void writeFiles(int seed) throws IOException {
    Random random = new Random(seed);
    for (int length :
        new int[] {0, 100, 4096, 70_000, 2 * MIB, 5 * MIB + 1, 14 * MIB + random.nextInt(MIB)}) {
      Sparse file = new Sparse(new byte[length], new BitSet());
      try (RandomAccessFile out = new RandomAccessFile(data.resolve("f" + length).toFile(), "rw")) {
        out.setLength(length);
        for (int at = 0; at < length; ) {
          int run = Math.min(length - at, 4096 * (1 + random.nextInt(1 << random.nextInt(11))));
          int kind = random.nextInt(4);
          if (kind == 0) {
            file.holes.set(at / 4096, (at + run + 4095) / 4096);
          } else {
            System.arraycopy(
                kind == 1 ? new byte[run] : TestData.mixed(random, run), 0, file.bytes, at, run);
            out.seek(at);
            out.write(file.bytes, at, run);
          }
          at += run;
        }
      }
      files.add(file);
    }
  }

  private long totalBytes() {
    return files.stream().mapToLong(file -> file.bytes.length).sum();
  }

  void assertExact(Report report) throws IOException {
    assertThat(report.status()).isEqualTo(Report.Status.COMPLETE);
    assertThat(report.input().files()).isEqualTo(files.size());
    assertThat(report.input().bytes()).isEqualTo(totalBytes());
    assertThat(report.targets().get(0).allocatedBytes().value()).isEqualTo(expected());
  }

  @ParameterizedTest
  @CsvSource({"1,1,65536", "2,3,262144", "3,8,1048576"})
  void threadsAndRangesChangeNothing(int seed, int threads, int rangeBytes) throws IOException {
    writeFiles(seed);
    options.set(Options.VOLUMES, VolumeRule.of(seed == 2 ? VolumeMode.FILES : VolumeMode.NONE));
    if (seed == 3) {
      options.set(Options.BLOCK_SIZE, List.of(10_000));
    }
    Random delays = new Random(seed);
    storage.beforeRead = (name, from, to) -> LockSupport.parkNanos(delays.nextInt(300_000));
    assertExact(
        Sessions.run(Configs.of(config(), Configs.tiny(threads, rangeBytes), FileOpener.REAL)));
    assertThat(storage.bytesRead.get()).isLessThan(totalBytes() * 19 / 20);
  }

  @Test
  void aStreamIsCutLikeAFile() throws IOException {
    writeFiles(4);
    options.paths.clear();
    try (ScanSession session = start().withIndex()) {
      for (Sparse file : files) {
        StreamSplitter stream = session.open("stream");
        for (int at = 0; at < file.bytes.length; at += 4096) {
          int length = Math.min(4096, file.bytes.length - at);
          if (file.holes.get(at / 4096)) {
            stream.skip(length);
          } else {
            stream.write(ByteBuffer.wrap(file.bytes, at, length));
          }
        }
        stream.close();
      }
      assertExact(session.finish());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void stopsAndResumesChangeNothing(boolean withFixedCut) throws Exception {
    writeFiles(5);
    keepCheckpoint();
    options.set(Options.READERS, 2);
    if (withFixedCut) {
      options.set(Options.BLOCK_SIZE, List.of(4096));
    }
    Report report;
    int runs = 0;
    do {
      CompletableFuture<Session> started = new CompletableFuture<>();
      long enough = storage.bytesRead.get() + 4 * MIB;
      storage.beforeRead =
          (name, from, to) -> {
            if (storage.bytesRead.get() > enough) {
              started.join().stop();
            }
          };
      try (Session session = start()) {
        started.complete(session);
        report = session.finish();
      }
    } while (report.status() == Report.Status.STOPPED && ++runs < 20);
    assertThat(runs).isGreaterThan(1);
    assertExact(report);
    if (withFixedCut) {
      NaiveCount.assertAgrees(report, files.stream().map(Sparse::bytes).toList());
    }
  }

  @Test
  void aReadThatHangsIsLeftToTheNextRun() throws Exception {
    writeFiles(6);
    keepCheckpoint();
    CountDownLatch hung = new CountDownLatch(1);

    CountDownLatch released = new CountDownLatch(1);
    AtomicBoolean first = new AtomicBoolean(true);
    storage.beforeRead =
        (name, from, to) -> {
          if (from >= 6 * MIB && first.getAndSet(false)) {
            hung.countDown();
            Uninterruptibles.awaitUninterruptibly(released);
          }
        };
    try (Session session = start()) {
      hung.await();
      // The other readers get ahead meanwhile, and have to give their chunks up.
      while (!isAnyReaderWaitingForItsTurn()) {
        Thread.yield();
      }
      session.stop();
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    } finally {
      released.countDown();
    }
    heal();
    assertExact(run());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void everyByteIsCountedOrLostAndARetryCountsItOnce(int seed) throws IOException {
    writeFiles(seed);
    keepCheckpoint();
    options.set(Options.RETRY_ERRORS, true);
    Random random = new Random(seed);
    for (int run = 0; run < 3; run++) {
      long salt = random.nextLong();
      boolean deadArea = (run + seed) % 3 == 2;
      long always = 4096L * files.get(6).holes.nextClearBit(1500);
      long phase = seed + run / 2;
      storage.beforeRead =
          (name, from, to) -> {
            for (long at = from & -4096; at < to; at += 4096) {
              if (at == always
                  || (deadArea
                      ? (at / MIB + phase) / 3 % 2 == 1
                      : SplitMix.of(salt, at / 8192) % 200 == 0)) {
                throw FaultyStorage.error(FaultyStorage.LASTING);
              }
            }
          };
      Report partial = run();
      assertThat(partial.input().bytes() + partial.input().unreadableBytes())
          .isEqualTo(totalBytes());
      assertThat(partial.status()).isEqualTo(Report.Status.READ_ERRORS);
    }
    heal();
    Report report = run();
    assertThat(report.status()).isEqualTo(Report.Status.COMPLETE);
    assertThat(report.input().bytes()).isEqualTo(totalBytes());
    assertThat((double) report.targets().get(0).allocatedBytes().value())
        .isBetween(expected() * (1 - errorAfterRetry()), expected() * (1 + errorAfterRetry()));
  }

  private static boolean isAnyReaderWaitingForItsTurn() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Arrays::stream)
        .anyMatch(
            call ->
                call.getClassName().endsWith(".ChunkSequence")
                    && call.getMethodName().equals("pause"));
  }
}
