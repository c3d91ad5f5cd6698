package dev.dedupscan.internal.session;

import static dev.dedupscan.testing.FaultyStorage.error;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.internal.walk.VolumeMode;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Progress;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Bad areas, outages and hung calls cost only what they must, and a later run gets it back. */
class FailingStorageTest extends StorageTest {
  private static final int MIB = 1 << 20;

  private final CountDownLatch hung = new CountDownLatch(1);
  private final CountDownLatch released = new CountDownLatch(1);

  @AfterEach
  void release() {
    released.countDown();
  }

  private void hang() {
    hung.countDown();
    Uninterruptibles.awaitUninterruptibly(released);
  }

  private Report runUntilHung() throws Exception {
    try (Session session = start()) {
      hung.await();
      session.stop();
      return session.finish();
    }
  }

  private void failBetween(long first, long end, int number) {
    storage.beforeRead =
        (name, from, to) -> {
          if (from < end && to > first) {
            throw error(number);
          }
        };
  }

  private void keepCheckpoint() {
    options.checkpoint = dir.resolve("checkpoint");
  }

  private void heal() {
    storage = new FaultyStorage();
  }

  @ParameterizedTest
  @CsvSource({"1,1", "8,3", "100,1", "300,8"})
  void aBadAreaWithinARangeOrTwoLosesOnlyItsSectors(int sectors, int readers) throws IOException {
    write("disk", 6 * MIB);
    options.readers(readers);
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
    options.readHoles = true;
    options.decodeImages = false;
    failBetween(8 * MIB, 8 * MIB + dead, FaultyStorage.LASTING);
    InputSummary input = run().input();
    assertThat(storage.failedReads.get()).isLessThan(2000);
    assertThat(input.unreadableBytes()).isBetween(dead, dead + dead / 4);
    assertThat(input.bytes()).isEqualTo(size - input.unreadableBytes());
  }

  @Test
  void aDeviceThatIsGoneIsGivenUp() throws IOException {
    write("disk", 40 * MIB);
    options.decodeImages = false;
    options.readers(1);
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
    options.retryErrors = true;
    options.direct = seed % 2 == 0;
    options.volumes = seed > 2 ? VolumeMode.FILES : VolumeMode.NONE;
    List.of(10_000, 4096, 131_072).forEach(options::addBlockSize);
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
    assertThat(options.checkpoint).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void onlyARetryGoesOnFromAScanThatEndedWithErrors(boolean retry) throws IOException {
    write("file", 3 * MIB + 1);
    keepCheckpoint();
    failBetween(MIB, MIB + 1, FaultyStorage.LASTING);
    assertThat(run().notes()).anyMatch(note -> note.contains("--retry-errors"));
    heal();
    options.retryErrors = retry;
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
    options.retryErrors = true;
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
  @ValueSource(strings = {"read", "open", "probe", "stat"})
  void aStopDoesNotWaitForWhatHangsAndTheResumeReadsIt(String call) throws Exception {
    for (int i = 0; i < 20; i++) {
      write("small" + i, 5000);
    }
    write("large", 12 * MIB + (call.equals("probe") ? 0 : 1));
    keepCheckpoint();
    options.addBlockSize(10_000);
    FaultyStorage.PathHook atLarge =
        name -> {
          if (name.endsWith("large")) {
            hang();
          }
        };
    switch (call) {
      case "open" -> storage.beforeOpen = atLarge;
      case "stat" -> storage.beforeStat = atLarge;
      default ->
          storage.beforeRead =
              (name, from, to) ->
                  atLarge.run(
                      from >= 5 * MIB && from < 7 * MIB || call.equals("probe") ? name : "");
    }
    Report stopped = runUntilHung();
    assertThat(stopped.status()).isEqualTo(Report.Status.STOPPED);
    assertThat(stopped.input().errorCount()).isZero();
    if (call.equals("read")) {
      assertThat(codes(stopped)).contains("storage-hung");
    }
    // The reads come back after the run has ended, and must change nothing.
    release();
    heal();
    assertWhole(run());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSpotCheckStopsThoughItsWalkOrItsReadsHang(boolean walk) throws Exception {
    write("file", MIB + 1);
    options.spotCheck = true;
    storage.beforeRead = (name, from, to) -> hang();
    storage.beforeStat =
        name -> {
          if (walk && name.equals("file")) {
            hang();
          }
        };
    Report report = runUntilHung();
    assertThat(report.status()).isEqualTo(Report.Status.STOPPED);
    assertThat(codes(report)).contains("storage-hung");
  }

  /** Stops a first run at its first read. */
  private void firstNight() throws Exception {
    keepCheckpoint();
    options.readers(1);
    CompletableFuture<Session> started = new CompletableFuture<>();
    storage.beforeRead = (name, from, to) -> started.join().stop();
    try (Session session = start()) {
      started.complete(session);
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    storage.beforeRead = (name, from, to) -> {};
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "share"})
  void aMissingShareKeepsTheScanOpen(String below) throws Exception {
    write("share/a", 3 * MIB + 1);
    write("share/b", 3 * MIB + 1);
    Path point = data.resolve(below);
    String mounted = "/ " + point + " nfs4 server:/export rw";
    if (!below.isEmpty()) {
      storage.mount(mounted);
    }
    firstNight();
    Files.move(point, dir.resolve("away"));
    Files.createDirectory(point);
    storage.mount();
    Report missing = run();
    assertThat(missing.status()).isEqualTo(Report.Status.STOPPED);
    assertThat(codes(missing)).containsExactly("share-missing");
    Files.delete(point);
    Files.move(dir.resolve("away"), point);
    storage.mount(mounted);
    Report whole = run();
    assertWhole(whole);
    assertThat(codes(whole)).isEmpty();
    assertThat(storage.bytesRead).hasValue(6 * MIB + 2);
  }

  @Test
  void filesThatVanishWithTheirShareAreReadOnceItIsBack() throws Exception {
    write("a", 1000);
    write("b", 1000);
    keepCheckpoint();
    String mounted = "/ " + data + " cifs //server/share rw";
    storage.mount(mounted);
    storage.beforeOpen =
        name -> {
          storage.mount();
          throw new NoSuchFileException(name);
        };
    assertThat(codes(run())).contains("share-missing");
    heal();
    storage.mount(mounted);
    assertWhole(run());
  }

  @Test
  void aShareThatTakesItsMountPointAlongKeepsTheScanOpen() throws Exception {
    write("own", 3 * MIB + 1);
    write("share/a", 3 * MIB + 1);
    write("share/b", 3 * MIB + 1);
    Path point = data.resolve("share");
    storage.mount("/ " + point + " nfs4 server:/export rw");
    String mounted = storage.mountTable;
    firstNight();
    Files.move(point, dir.resolve("away"));
    storage.mount();
    assertThat(codes(run())).contains("share-missing");
    Files.move(dir.resolve("away"), point);
    storage.mountTable = mounted;
    assertWhole(run());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStopDuringTheLastReadLeavesTheScanOpen(boolean fails) throws Exception {
    write("file", 1000);
    keepCheckpoint();
    storage.beforeRead =
        (name, from, to) -> {
          if (fails) {
            hung.countDown();
            throw error(FaultyStorage.EIO);
          }
          hang();
        };
    try (Session session = start()) {
      hung.await();
      // Asking for the report ends the input, so that only this read is left.
      CompletableFuture.delayedExecutor(300, TimeUnit.MILLISECONDS).execute(session::stop);
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    heal();
    assertWhole(run());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatHungIsLookedAtLast(boolean asArguments) throws Exception {
    for (String name : List.of("a", "b", "c")) {
      write(name + "/file", 1000);
    }
    if (asArguments) {
      options.paths.clear();
      List.of("a", "b", "c").forEach(name -> options.paths.add(data.resolve(name)));
    }
    keepCheckpoint();
    String first = asArguments ? "a" : data.toFile().list()[0];
    storage.beforeStat =
        name -> {
          if (Path.of(name).endsWith(first)) {
            hang();
          }
        };
    // The check of the arguments waits two seconds for one that hangs.
    options.timeLimit(Duration.ofMillis(asArguments ? 3700 : 1700));
    assertThat(run().input().files()).isZero();
    assertThat(run().input().files()).isEqualTo(2);
    heal();
    assertWhole(run());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRetryReadsAFileThatHasGrownOrMoved(boolean moved) throws IOException {
    write("other", 1000);
    Path file = write("file", 3 * MIB + 1);
    keepCheckpoint();
    options.retryErrors = true;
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
    options.readHoles = true;
    options.decodeImages = false;
    options.retryErrors = true;
    keepCheckpoint();
    List.of(4096, 10_000, 65_536, 131_072).forEach(options::addBlockSize);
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
    options.volumes = VolumeMode.FILES;
    AtomicInteger opens = new AtomicInteger();
    options.readers(1);
    storage.beforeOpen =
        name -> {
          if (opens.incrementAndGet() == 2) {
            throw new AccessDeniedException(name);
          }
        };
    assertThat(run().status()).isEqualTo(Report.Status.READ_ERRORS);
  }

  @Test
  void aResumeReadsCopiesWhoseInodesRepeat() throws Exception {
    for (int i = 0; i < 4; i++) {
      write("f" + i, 3 * MIB + 1);
    }
    storage.mount("/ " + data + " nfs4 server:/export rw");
    storage.shown =
        info ->
            info.type() == FileInfo.Type.FILE
                ? new FileInfo(
                    info.type(), info.size(), info.allocated(), 1, 1, new FileInfo.Identity(7, 257))
                : info;
    firstNight();
    assertWhole(run());
  }

  @Test
  void aFileThatBecomesALinkIsNotReadThroughIt() throws IOException {
    Path secret = Files.write(dir.resolve("secret"), TestData.noise(9, MIB));
    Path file = write("disk.img", MIB);
    storage.beforeOpen =
        name -> {
          Files.delete(file);
          Files.createSymbolicLink(file, secret);
        };
    assertThat(run().input().changed()).singleElement().asString().contains("vanished");
    assertThat(storage.bytesRead).hasValue(0);
  }

  @Test
  void aStopLeavesALongMergeToTheNextRun() throws IOException {
    write("file", 2 * MIB + 1);
    keepCheckpoint();
    CompletableFuture<Session> started = new CompletableFuture<>();
    ScanListener slowMerge =
        new ScanListener() {
          @Override
          public void onProgress(Progress progress) {
            if (progress.phase() == Progress.Phase.MERGING) {
              started.join().stop();
              // All 256 shards would pass the test's time-out.
              Uninterruptibles.sleepUninterruptibly(1, TimeUnit.SECONDS);
            }
          }
        };
    try (Session session = Session.start(options.build(), slowMerge)) {
      started.complete(session);
      Report report = session.finish();
      assertThat(report.status()).isEqualTo(Report.Status.STOPPED);
      assertThat(report.results()).isEmpty();
      for (ReportFormat format : ReportFormat.values()) {
        assertThat(format.render(report)).contains("no figures yet");
      }
    }
    heal();
    assertWhole(run());
    assertThat(storage.bytesRead).hasValue(0);
  }

  @Test
  void aRefusedSecondScanLeavesTheFirstItsLock() throws Exception {
    write("file", 1000);
    keepCheckpoint();
    storage.beforeRead = (name, from, to) -> hang();
    try (Session first = start()) {
      assertThatThrownBy(this::start).hasMessageContaining("another scan");
      long inode =
          (Long)
              Files.getAttribute(
                  options.checkpoint.resolve("dedupscan-checkpoint/journal"), "unix:ino");
      assertThat(Files.readAllLines(Path.of("/proc/locks")))
          .anyMatch(lock -> lock.contains(":" + inode + " "));
      release();
      assertWhole(first.finish());
    }
  }
}
