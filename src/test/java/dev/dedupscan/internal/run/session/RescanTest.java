package dev.dedupscan.internal.run.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.Configs;
import dev.dedupscan.SavedScans;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.store.saved.SavedScanFile;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.DuplicateOptions;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.Rescan;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A rescan reads only what has changed, and ends as a fresh scan does. */
class RescanTest extends StorageTest {
  /** By this clock every file has long been as it is. */
  private Clock now =
      new Clock() {
        @Override
        public long millisSince1970() {
          return System.currentTimeMillis() + 60_000;
        }
      };

  private final Set<String> opened = ConcurrentHashMap.newKeySet();

  private Shell shell;
  private Path saved;

  @BeforeEach
  void watchStorage() {
    shell = new Shell(data);
    saved = dir.resolve("scan.dds");
    storage.beforeOpen = name -> opened.add(name.substring(name.lastIndexOf('/') + 1));
  }

  private Session start(ScanOptions given) throws IOException {
    opened.clear();
    return Session.start(Configs.of(ScanConfig.of(given), storage, now), ScanListener.NONE);
  }

  private Report save(ScanOptions given, Path file) throws IOException {
    try (Session session = start(given)) {
      session.withIndex().save(file);
      return session.finish();
    }
  }

  private ScanOptions since() {
    return options.inheriting(Map.of()).set(Options.SINCE, saved);
  }

  private Report rescan() throws IOException {
    return save(since(), saved);
  }

  /**
   * Rescans, and compares the report and the saved scan with fresh ones, and the change with a
   * diff.
   */
  private Report assertAsFresh() throws IOException {
    Path before = Files.copy(saved, dir.resolve("before.dds"), StandardCopyOption.REPLACE_EXISTING);
    Path freshFile = dir.resolve("fresh.dds");
    Report fresh = save(options.inheriting(Map.of()).set(Options.CATALOG, true), freshFile);
    Report plain = run();
    Report again = rescan();
    for (Report other : List.of(fresh, plain, SavedScans.of(List.of(saved)).report())) {
      assertThat(again.results()).isEqualTo(other.results());
      assertThat(again.targets()).isEqualTo(other.targets());
      assertThat(again.input().bytes()).isEqualTo(other.input().bytes());
    }
    assertThat(again.input())
        .usingRecursiveComparison()
        .ignoringCollectionOrder()
        .ignoringFields("disks.id")
        .isEqualTo(fresh.input());
    assertThat(SavedScanFile.open(saved, FileOpener.REAL).checksums())
        .isEqualTo(SavedScanFile.open(freshFile, FileOpener.REAL).checksums());
    assertThat(rowsOf(saved)).isEqualTo(rowsOf(freshFile));
    Difference expected = SavedScans.of(List.of(before, freshFile)).difference();
    assertThat(again.rescan().change().results()).isEqualTo(expected.results());
    assertThat(again.rescan().change().targets()).isEqualTo(expected.targets());
    opened.clear();
    return again;
  }

  private static List<String> rowsOf(Path file) throws IOException {
    List<String> rows = new ArrayList<>();
    SavedScanFile.open(file, FileOpener.REAL)
        .summary()
        .catalogs()
        .get(0)
        .forEach(
            (number, row) -> {
              row.findings =
                  new String(row.findings, UTF_8).replaceAll("\"id\":-?\\d+", "").getBytes(UTF_8);
              rows.add(row.place.name() + " " + HexFormat.of().formatHex(row.encode()));
            });
    return rows;
  }

  private void edit(Random random) throws IOException {
    String one = "d" + random.nextInt(3) + "/f" + random.nextInt(4);
    String other = "d" + random.nextInt(3) + "/f" + random.nextInt(4);
    Files.write(
        dir.resolve("new"),
        TestData.mixed(
            new Random(random.nextInt(6)), random.nextInt(4) * 70_000 + random.nextInt(2) * 100));
    List<String> edits =
        List.of(
            "cp ../new %1$s",
            "cp ../new %1$s",
            "cat ../new >> %1$s",
            "dd if=../new of=%1$s bs=5000 seek=3 count=1 conv=notrunc",
            "head -c $(stat -c %%s %1$s) /dev/zero | tr '\\0' x > ../same; touch -r %1$s ../same; cp -p ../same %1$s",
            "truncate -s " + random.nextInt(400_000) + " %1$s",
            "mv %1$s %2$s",
            "mv %1$s swap; mv %2$s %1$s; mv swap %2$s",
            "ln -f %1$s %2$s",
            "ln -f %1$s %2$s",
            "rm %1$s",
            "cp %1$s %2$s",
            "mv d0 swap; mv d1 d0; mv swap d1",
            "tar -cf d2/a.tar d0",
            "ln -f d2/a.tar d1/b.tar");
    // An edit of a file that is not there fails, which is as good as any other.
    shell.run(
        "mkdir -p d0 d1 d2; set +e; "
            + edits.get(random.nextInt(edits.size())).formatted(one, other)
            + "; true");
  }

  @ParameterizedTest
  @CsvSource({
    "1,,none",
    "2,vdo windows-dedup,children",
    "3,zfs:dedup=on btrfs,files",
    "4,windows-dedup:chunking=4k-8k-16k,types"
  })
  void aChainOfRescansEqualsAFreshScan(long seed, String targets, String volumes)
      throws IOException {
    options
        .set(Options.TARGET, targets == null ? List.of() : List.of(targets.split(" ")))
        .setTyped(Options.VOLUMES, volumes)
        .set(Options.OPEN_ARCHIVES, seed != 1);
    Random random = new Random(seed);
    write("stays", 100_000);
    for (int i = 0; i < 25; i++) {
      edit(random);
    }
    assertThat(rescan().rescan().change()).isNull();
    for (int night = 0; night < 6; night++) {
      for (int edits = random.nextInt(7); edits > 0; edits--) {
        edit(random);
      }
      assertThat(assertAsFresh().rescan().reusedFiles()).isPositive();
    }
  }

  @Test
  void onlyChangedFilesAreOpened() throws IOException {
    for (int i = 0; i < 10; i++) {
      write("f" + i, 65_536);
    }
    shell.run("tar -cf a.tar f0 f1; ln f2 link; ln a.tar b.tar");
    options.set(Options.OPEN_ARCHIVES, true);
    rescan();
    assertThat(rescan().rescan().readBytes()).isZero();
    assertThat(opened).isEmpty();

    write("f7", 65_536);
    Rescan rescan = rescan().rescan();
    assertThat(opened).containsExactly("f7");
    assertThat(List.of(rescan.readBytes(), rescan.reusedFiles(), rescan.reusedBytes()))
        .containsExactly(65_536L, 11L, 11 * 65_536L);
  }

  @Test
  void aFileThatHadOnlyJustChangedIsReadAgain() throws IOException {
    write("file", 5000);
    long written = Files.getLastModifiedTime(data.resolve("file")).toMillis();
    Clock later = now;
    now =
        new Clock() {
          @Override
          public long millisSince1970() {
            return written + 1000;
          }
        };
    rescan();
    now = later;
    assertThat(rescan().rescan().readBytes()).isEqualTo(5000);
    assertThat(rescan().rescan().readBytes()).isZero();
  }

  @Test
  void aFileWithAReadErrorIsReadAgain() throws IOException {
    write("bad", 3 * MIB);
    write("good", 4 * MIB);
    storage.beforeRead =
        (name, from, to) -> {
          if (name.endsWith("bad") && from <= MIB && to > MIB) {
            throw FaultyStorage.error(FaultyStorage.LASTING);
          }
        };
    assertThat(rescan().status()).isEqualTo(Report.Status.READ_ERRORS);
    storage.beforeRead = (name, from, to) -> {};
    Report report = assertAsFresh();
    assertThat(report.rescan().readBytes()).isEqualTo(3 * MIB);
    assertWhole(report);
  }

  @ParameterizedTest
  @CsvSource({"vdo,false", "vdo restic,false", "zfs,true"})
  void imagesAndWhatWasFoundInThemAreReusedUntilTheirBaseChanges(String targets, boolean align)
      throws IOException {
    options
        .set(Options.MEMORY, 128L << 20)
        .set(Options.TARGET, List.of(targets.split(" ")))
        .set(Options.ALIGN_PARTITIONS, align);
    Qemu qemu = new Qemu(data);
    write("files/gone", MIB);
    shell.assume(
        "truncate -s 9m base; echo 63 | sfdisk -q base; mke2fs -q -t ext4 -d files ../fs 8m; debugfs -w -R 'rm gone' ../fs; dd if=../fs of=base seek=63 conv=notrunc; gzip < files/gone > old.img.gz");
    qemu.img("create -f qcow2 -F raw -b base clone.qcow2");
    qemu.img("convert -O vmdk base alone.vmdk");
    rescan();
    shell.run("mv ../data ../moved");
    options.paths.set(0, Location.of(dir.resolve("moved")));
    Report report = assertAsFresh();
    assertThat(report.rescan().readBytes()).isZero();
    assertThat(codes(report)).contains("deleted-data", "archive-not-opened");

    DiskFiles.write(dir.resolve("moved/base"), 8 * MIB + 65_536, TestData.noise(9, 4096));
    assertThat(assertAsFresh().rescan().readBytes()).isEqualTo(9 * MIB);
  }

  @Test
  void optionsAreTakenFromTheEarlierScanAndOthersAreRefused() throws IOException {
    write("a", 70_000);
    write("a, b.log", 5000);
    Path definition = Files.writeString(dir.resolve("own.toml"), "block-size = \"8k\"");
    ScanOptions first =
        since()
            .set(Options.EXCLUDE, List.of("*, b.log"))
            .set(Options.TARGET, List.of(definition.toString()))
            .setTyped(Options.BLOCK_SIZE, "16k")
            .setTyped(Options.HASH, "sha256")
            .set(Options.READ_HOLES, true);
    Report expected = save(first, saved);
    assertThat(save(first, saved).rescan().readBytes()).isZero();
    Files.delete(definition);
    Report report = rescan();
    assertThat(report.rescan().reusedFiles()).isEqualTo(1);
    assertThat(report.targets()).isEqualTo(expected.targets());
    assertThat(report.results()).isEqualTo(expected.results());

    assertThatThrownBy(() -> start(since().setTyped(Options.BLOCK_SIZE, "4k")))
        .hasMessageContainingAll("--block-size", "16384", "4096");
    assertThatThrownBy(() -> start(since().set(Options.TARGET, List.of("vdo"))))
        .hasMessageContaining("--target");
    assertThatThrownBy(() -> start(since().set(Options.OPEN_ARCHIVES, true)))
        .hasMessageContaining("--open-archives");
  }

  @ParameterizedTest
  @ValueSource(strings = {"unmounted", "stale", "emptied"})
  void aMissingShareIsNoDeletionAndCostsNoBaseline(String fault) throws IOException {
    write("local", 900_000);
    write("share/file", 5000);
    if (fault.equals("emptied")) {
      options.paths.set(0, Location.of(data.resolve("local")));
      options.paths.add(Location.of(data.resolve("share")));
    } else {
      storage.mount("/ " + data + "/share nfs4 server:/export rw");
    }
    rescan();
    byte[] baseline = Files.readAllBytes(saved);
    if (fault.equals("stale")) {
      storage.beforeStat =
          name -> {
            if (name.equals("share")) {
              throw FaultyStorage.error(FaultyStorage.ENODEV);
            }
          };
    } else {
      storage.mount();
      Files.delete(data.resolve("share/file"));
    }
    Report report = rescan();
    assertThat(codes(report)).contains("share-missing");
    assertThat(report.rescan().change()).isNull();
    assertThat(saved).hasBinaryContent(baseline);
  }

  @Test
  void aShareThatDropsOutOfTheArgumentsIsMissing() throws IOException {
    write("local/file", 9000);
    write("share/file", 9000);
    storage.mount("/ " + data + "/share nfs4 server:/export rw");
    options.paths.set(0, Location.of(data.resolve("local")));
    options.paths.add(Location.of(data.resolve("share")));
    rescan();
    byte[] baseline = Files.readAllBytes(saved);
    options.paths.remove(1);
    assertThat(codes(rescan())).contains("share-missing");
    assertThat(saved).hasBinaryContent(baseline);
  }

  @Test
  void aDryRunCountsOnlyWhatWouldBeRead() throws IOException {
    write("old", 9000);
    rescan();
    write("new", 5000);
    assertThat(
            Session.dryRun(Configs.of(ScanConfig.of(since()), storage, now), ScanListener.NONE)
                .bytes())
        .isEqualTo(5000);
  }

  @Test
  void theSameTargetsMayBeTypedInAnotherWay() throws IOException {
    write("file", 9000);
    options.set(Options.TARGET, List.of("zfs", "restic")).set(Options.MEMORY, 128L * MIB);
    rescan();
    options.clear(Options.TARGET).set(Options.TARGET, List.of("RESTIC:compression=auto", "zfs"));
    assertThat(rescan().rescan().reusedBytes()).isEqualTo(9000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"rm a", "echo new | dd of=a conv=notrunc", "true"})
  void aFileThatChangesBetweenTwoRunsIsNoCopy(String change) throws IOException {
    write("a", 9000);
    write("large", 8 * MIB);
    options
        .set(Options.CATALOG, true)
        .set(Options.READERS, 1)
        .set(Options.CHECKPOINT, dir.resolve("kept"));

    CompletableFuture<Session> started = new CompletableFuture<>();
    storage.beforeRead =
        (name, from, to) -> {
          if (name.endsWith("large") && from > 2 * MIB) {
            started.join().stop();
          }
        };
    try (Session session = start(options)) {
      started.complete(session);
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    storage.beforeRead = (name, from, to) -> {};
    shell.run("cp a b; " + change);
    save(options, saved);
    assertThat(
            SavedScans.of(List.of(saved)).duplicates(DuplicateOptions.DEFAULT).identicalFileBytes())
        .isEqualTo(change.equals("true") ? 9000 : 0);
  }

  @Test
  void aFileThatChangesWhileItIsReadIsNoCopy() throws IOException {
    write("a", 9000);
    shell.run("cp a b");
    storage.beforeRead =
        (name, from, to) ->
            assertThat(!name.endsWith("a") || data.resolve("a").toFile().setLastModified(1000))
                .isTrue();
    save(options.set(Options.CATALOG, true), saved);
    assertThat(
            SavedScans.of(List.of(saved)).duplicates(DuplicateOptions.DEFAULT).identicalFileBytes())
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void itStopsAndResumes(boolean firstNight) throws IOException {
    options
        .set(Options.TARGET, List.of("windows-dedup", "vdo"))
        .set(Options.OPEN_ARCHIVES, true)
        .set(Options.READERS, 1);
    write("old", MIB);
    if (!firstNight) {
      rescan();
    }
    for (int i = 0; i < 4; i++) {
      write("new/" + i, 3 * MIB + i);
    }
    shell.run("tar -cf new/a.tar old new/0; ln new/1 link");
    for (int reads : List.of(3, 6)) {
      CompletableFuture<Session> started = new CompletableFuture<>();
      AtomicInteger left = new AtomicInteger(reads);
      storage.beforeRead =
          (name, from, to) -> {
            if (left.decrementAndGet() == 0) {
              started.join().stop();
            }
          };
      try (Session session = start(since().set(Options.CHECKPOINT, dir.resolve("kept")))) {
        started.complete(session);
        session.withIndex().save(saved);
        assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
      }
    }
    storage.beforeRead = (name, from, to) -> {};
    Report resumed = save(since().set(Options.CHECKPOINT, dir.resolve("kept")), saved);
    Path fresh = dir.resolve("fresh.dds");
    assertThat(resumed.targets())
        .isEqualTo(save(options.inheriting(Map.of()).set(Options.CATALOG, true), fresh).targets());
    assertThat(rowsOf(saved)).isEqualTo(rowsOf(fresh));
    assertThat(rescan().rescan().readBytes()).isZero();
    assertThat(dir.resolve("kept/dedupscan-checkpoint")).doesNotExist();
  }
}
