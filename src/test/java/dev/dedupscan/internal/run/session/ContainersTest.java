package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.Configs;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.ImageMode;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.MemoryStorage;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.Shell;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Images, archives and partitions, on any storage and together with the other options. */
class ContainersTest extends StorageTest {
  @ParameterizedTest
  @ValueSource(strings = {"/nowhere", "memory://host/nowhere"})
  void aStorageInMemoryIsScannedWithItsImagesAndArchives(String root) throws IOException {
    Qemu qemu = new Qemu(data);
    Files.createDirectory(data.resolve("vms"));
    qemu.raw("base", 3 * MIB, 1);
    qemu.img("create -f qcow2 -F raw -b ../base vms/clone.qcow2");
    qemu.io("qcow2", "vms/clone.qcow2", "write -P 7 64k 128k");
    write("plain", 70_001);
    write("a", MIB + 5);
    write("b", 5000);
    new Shell(data).run("tar --remove-files -czf vms/a.tgz a; zip -qm b.zip b");
    contents.add(qemu.guestBytes("qcow2", "vms/clone.qcow2"));
    MemoryStorage memory = new MemoryStorage();
    for (String name : List.of("base", "vms/clone.qcow2", "plain", "vms/a.tgz", "b.zip")) {
      memory.files.put(root + "/" + name, Files.readAllBytes(data.resolve(name)));
    }

    options.paths.set(0, Location.of(root.getBytes(StandardCharsets.UTF_8)));
    options
        .set(Options.OPEN_ARCHIVES, true)
        .set(Options.ALIGN_PARTITIONS, true)
        .set(Options.VOLUMES, VolumeRule.of(VolumeMode.FILES));
    keepCheckpoint();
    Report report = Sessions.run(Configs.of(ScanConfig.of(options), memory, clock));
    assertWhole(report);
    assertThat(report.input().images()).isEqualTo(1);
    assertThat(report.results().get(0).volumes().volumes()).hasSize(4);
  }

  @Test
  void theLeastSizeJudgesWhatIsCountedAndNotItsContainer() throws IOException {
    contents.add("y\n".repeat(MIB).getBytes(StandardCharsets.UTF_8));
    Files.write(data.resolve("large"), contents.get(0));
    contents.add(new byte[4 * MIB]);
    new Shell(data).run("echo > small; tar --remove-files -czf x.tgz large small; echo > tiny");
    new Qemu(data).img("create -f qcow2 thin.qcow2 4M");
    new Qemu(data).img("create -f qcow2 -o cluster_size=2M fat.qcow2 64k");
    options.set(Options.OPEN_ARCHIVES, true).set(Options.MIN_SIZE, (long) MIB);

    Report report = run();
    assertWhole(report);
    assertThat(report.input().skipped()).containsEntry("tooSmall", 3L);
  }

  @Test
  void aDiskThatHangsWhileItIsDividedHoldsUpNoOtherFile() throws Exception {
    write("disk.img", 2 * MIB);
    options.paths.add(
        0, Location.of(Files.move(data.resolve("disk.img"), dir.resolve("disk.img"))));
    CountDownLatch others = new CountDownLatch(300);
    for (int i = 0; i < 300; i++) {
      write("f" + i, 100);
    }
    options.set(Options.IMAGES, ImageMode.RAW).set(Options.ALIGN_PARTITIONS, true);
    storage.beforeRead =
        (name, from, to) -> {
          if (!name.endsWith("disk.img")) {
            others.countDown();
          } else if (!Uninterruptibles.awaitUninterruptibly(others, Duration.ofSeconds(30))) {
            throw FaultyStorage.error(FaultyStorage.LASTING);
          }
        };
    assertWhole(run());
  }

  @ParameterizedTest
  @CsvSource({"tar -cf all.tar,NONE", "tar -czf all.tgz,FILES", "zip -q all.zip,TYPES"})
  void aScanOfArchivesResumesWhereverItStopped(String pack, VolumeMode volumes) throws IOException {
    for (int i = 0; i < 12; i++) {
      write("f" + i, i % 3 == 0 ? 3 * MIB + i : 1000 * i);
    }
    new Shell(data)
        .run("tar -cf first.tar f1 f2; rm f1 f2; " + pack + " f[03-9] f1?; rm f[03-9] f1?");
    options
        .set(Options.OPEN_ARCHIVES, true)
        .set(Options.VOLUMES, VolumeRule.of(volumes))
        .set(Options.TARGET, List.of("restic"))
        .set(Options.BLOCK_SIZE, List.of(4096, 10_000));
    options.set(Options.MEMORY, 128L * MIB);
    Report whole = run();

    keepCheckpoint();
    for (long stopAt : new long[] {2 * MIB, MIB, 5 * MIB, 11 * MIB}) {
      CompletableFuture<Session> started = new CompletableFuture<>();
      storage.beforeRead =
          (name, from, to) -> {
            if (from <= stopAt && stopAt < to) {
              started.join().stop();
            }
          };
      try (Session session = start()) {
        started.complete(session);
        assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
      }
    }
    heal();
    Report resumed = run();
    assertWhole(resumed);
    assertThat(resumed.results()).isEqualTo(whole.results());
    assertThat(resumed.targets()).isEqualTo(whole.targets());
  }

  @ParameterizedTest
  @ValueSource(strings = {"disk.img", "all.tar"})
  void anAliasNeverGetsAheadOfTheNameThatCountsInTheTotals(String name) throws Exception {
    write("a/disk.img", 6 * MIB);
    new Shell(data)
        .run(
            (name.equals("all.tar") ? "tar --remove-files -C a -cf a/all.tar disk.img; " : "")
                + "mkdir b; ln a/* b");
    options.paths.clear();
    options.paths.addAll(List.of(Location.of(data.resolve("a")), Location.of(data.resolve("b"))));
    options
        .set(Options.VOLUMES, VolumeRule.of(VolumeMode.ARGUMENTS))
        .set(Options.OPEN_ARCHIVES, true)
        .set(Options.ALIGN_PARTITIONS, true)
        .set(Options.IMAGES, ImageMode.RAW)
        .set(Options.READERS, 4);
    keepCheckpoint();
    CountDownLatch aliasRead = new CountDownLatch(1);
    CompletableFuture<Session> started = new CompletableFuture<>();
    storage.beforeRead =
        (path, from, to) -> {
          if (path.contains("/a/")) {
            // The first name is slow, which gives the alias every chance.
            Uninterruptibles.awaitUninterruptibly(aliasRead, Duration.ofMillis(500));
            started.join().stop();
          } else if (to > 5 * MIB) {
            aliasRead.countDown();
          }
        };
    try (Session session = start()) {
      started.complete(session);
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    heal();
    assertWhole(run());
  }

  @Test
  void aRetryReadsTheRestOfAnArchiveThatWasCutOff() throws IOException {
    write("a", 5 * MIB + 1);
    write("b", 1000);
    Shell shell = new Shell(data);
    shell.run("tar --remove-files -cf ../whole a b; head -c 3500000 ../whole > x.tar");
    options.set(Options.OPEN_ARCHIVES, true).set(Options.RETRY_ERRORS, true);
    keepCheckpoint();
    assertThat(run().status()).isEqualTo(Report.Status.READ_ERRORS);
    shell.run("cat ../whole > x.tar");
    Report repaired = run();
    assertWhole(repaired);
    assertThat(repaired.input().changed()).singleElement().asString().contains("x.tar");
  }
}
