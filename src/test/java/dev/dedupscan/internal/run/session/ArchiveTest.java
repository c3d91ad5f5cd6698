package dev.dedupscan.internal.run.session;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.Mutations;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An archive gives the figures of the tree that it was made from. */
class ArchiveTest extends StorageTest {
  private Shell shell;
  private int pipes;

  @BeforeEach
  void makeTree() throws IOException {
    shell = new Shell(dir);
    shell.assume("for program in tar zip unzip zstd xz bzip2; do command -v $program; done");
    TestData.tree(data.resolve("one"), new Random(1), 12, 300_000);
    TestData.tree(Files.createDirectory(data.resolve("two")), new Random(2), 5, MIB + 100);
    shell.run(
        "cd data; : > empty; cp -r one two/"
            + "long".repeat(40)
            + "; ln -s one link; tar -cf one/inner.tar empty; echo text > two/é");
    options.set(Options.BLOCK_SIZE, List.of(4096));
    options.set(Options.TARGET, List.of("zfs:compression=off"));
  }

  private void addSparseFileAndHardLink() throws IOException {
    Path sparse = data.resolve("two/sparse");
    for (int i = 0; i < 40; i++) {
      DiskFiles.write(sparse, i * 300L * MIB + 8192, TestData.noise(i, 8192));
    }
    shell.run(
        "truncate -s 20g data/two/sparse; ln data/two/sparse data/two/again; truncate -s 3m data/hole; mkfifo data/fifo");
  }

  private Report scan(String name) throws IOException {
    options.paths.set(0, Location.of(dir.resolve(name)));
    options.set(Options.OPEN_ARCHIVES, true);
    return run();
  }

  private Report scanPipe(String file) throws IOException {
    String pipe = "pipe" + pipes++;
    shell.run("mkfifo " + pipe + "; (exec cat " + file + " > " + pipe + ") > /dev/null 2>&1 &");
    return scan(pipe);
  }

  private static void assertSame(Report actual, Report local) {
    assertThat(actual.input().errors()).isEmpty();
    assertThat(actual.input().files()).isEqualTo(local.input().files());
    assertThat(actual.results()).isEqualTo(local.results());
    assertThat(actual.targets()).isEqualTo(local.targets());
    // The tree holds an archive, which stays closed inside another.
    assertThat(codes(actual))
        .filteredOn(code -> !code.equals("archive-not-opened"))
        .isEqualTo(codes(local));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-z",
        "--zstd",
        "-J",
        "-j",
        "-H pax",
        "-H pax --sparse-version=0.0",
        "-H pax --sparse-version=0.1",
        "-H oldgnu -V label",
        "-g state"
      })
  void aTarEqualsALocalScan(String flags) throws IOException {
    addSparseFileAndHardLink();
    Report local = run();
    shell.run("XZ_OPT=-0 tar -cS " + flags + " -f archive data");
    for (Report report : List.of(scan("archive"), scanPipe("archive"))) {
      assertSame(report, local);
      assertThat(report.input().skipped()).isEqualTo(local.input().skipped());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "find data | sort | zip -qy -@ archive.zip",
        "find data | sort | zip -qy0 -fz -@ archive.zip",
        "find data | sort | zip -qy -@ - | cat > archive.zip",
        "find data | sort | zip -qy -Z bzip2 -@ archive.zip"
      })
  void aZipEqualsALocalScan(String command) throws IOException {
    // Info-ZIP gives up on a symbolic link when it writes to a pipe.
    shell.run(
        (command.endsWith("cat > archive.zip") ? "rm data/link; " : "")
            + command
            + "; unzip -tq archive.zip");
    Report local = run();
    assertSame(scan("archive.zip"), local);
    // In a pipe nothing marks a symbolic link.
    shell.run("rm -f data/link archive.zip; " + command);
    assertSame(scanPipe("archive.zip"), local);
  }

  @ParameterizedTest
  @EnumSource(
      value = VolumeMode.class,
      names = {"CHILDREN", "FILES"})
  void volumesAndFiltersApplyToMembers(VolumeMode volumes) throws IOException {
    shell.run("cp -r data/one data/.snapshot; tar -cf archive data");
    options.set(Options.VOLUMES, VolumeRule.of(volumes));
    options.set(Options.EXCLUDE, List.of("long*/", "/one/inner.tar"));
    options.set(Options.MIN_SIZE, 3L);
    Report local = run();
    Report report = scan("archive");
    assertThat(report.input().skipped()).isEqualTo(local.input().skipped());
    assertThat(report.results().get(0).volumes().volumes())
        .extracting(volume -> volume.name().replace("archive/", "") + " " + volume.bytes())
        .containsExactlyInAnyOrderElementsOf(
            Lists.transform(
                local.results().get(0).volumes().volumes(),
                volume -> volume.name() + " " + volume.bytes()));
  }

  @Test
  void inATreeOnlyFilesNamedLikeArchivesAreOpened() throws IOException {
    Report local = run();
    shell.run(
        "mkdir tree; tar -czf tree/all.TGZ data; cd data; zip -q ../tree/letter.docx two/é; echo no > ../tree/not.zip; seq 999 | gzip > ../tree/not.tar.gz");
    Report report = scan("tree");
    assertThat(report.input().files()).isEqualTo(local.input().files() + 3);
    long others = Long.parseLong(shell.run("cat tree/letter.docx tree/not.* | wc -c"));
    assertThat(report.input().bytes()).isEqualTo(local.input().bytes() + others);
  }

  @ParameterizedTest
  @ValueSource(strings = {"seq 900000", "seq 900000 | gzip -1", "echo short | bzip2", ":"})
  void aPipeThatIsNoArchiveCountsAsItIs(String command) throws IOException {
    shell.run(command + " > plain");
    contents.add(Files.readAllBytes(dir.resolve("plain")));
    Report report = scanPipe("plain");
    assertWhole(report);
    assertThat(codes(report)).contains(command.equals(":") ? "empty-input" : "archive-not-opened");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"tar -cf a.tar data", "tar -czf a.tgz data", "find data | sort | zip -q -@ a.zip"})
  void withoutTheOptionAnArgumentGetsAWarning(String command) throws IOException {
    shell.run(command + "; mkfifo pipe; (exec cat a.* > pipe) > /dev/null 2>&1 &");
    for (String name : List.of(shell.run("ls a.*"), "pipe")) {
      options.paths.set(0, Location.of(dir.resolve(name)));
      assertThat(codes(run())).containsExactly("archive-not-opened");
    }
    options.paths.set(0, Location.of(data));
    assertThat(codes(run())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tar -b1 -cf whole",
        "tar -b1 -czf whole",
        "tar --zstd -cf whole",
        "zip -q whole.zip"
      })
  void aCutOffArchiveIsAReadError(String command) throws IOException {
    shell.run(
        command
            + (command.startsWith("zip") ? " $(find data/one | sort)" : " data/one")
            + "; [ -f whole ] || mv whole.zip whole");
    long size = Files.size(dir.resolve("whole"));
    // In the plain archive, the first and third of these fall between two members.
    for (long length :
        new long[] {
          512, size / 2, size - 1024, command.equals("tar -b1 -cf whole") ? size - 600 : size - 3
        }) {
      shell.run("head -c " + length + " whole > cut");
      assertThat(scan("cut").status())
          .as("a file of %d bytes", length)
          .isEqualTo(Report.Status.READ_ERRORS);
      assertThat(scanPipe("cut").status())
          .as("a pipe of %d bytes", length)
          .isEqualTo(Report.Status.READ_ERRORS);
    }
  }

  @Test
  void aZipThatIsCutBetweenMembersOrAfterAnInnerZipIsAReadError() throws IOException {
    shell.run(
        "cd data; zip -q ../inner.zip two/é; cd ..; seq 9999 > last; zip -q0 outer.zip inner.zip last; cat outer.zip outer.zip > joined");
    int second =
        new String(Files.readAllBytes(dir.resolve("outer.zip")), ISO_8859_1).lastIndexOf("PK\3\4");
    for (int length : new int[] {second, second + 10, second + 2000}) {
      shell.run("head -c " + length + " outer.zip > cut");
      for (Report report : List.of(scan("cut"), scanPipe("cut"))) {
        assertThat(report.input().errors()).singleElement().asString().contains("cut off");
        assertThat(report.input().bytes())
            .isGreaterThanOrEqualTo(Files.size(dir.resolve("inner.zip")));
      }
    }
    assertThat(scan("joined").input().errors())
        .singleElement()
        .asString()
        .contains("more follows the end");
  }

  @ParameterizedTest
  @ValueSource(strings = {"cat", "gzip", "zstd", "xz", "bzip2"})
  void aStreamMayComeInPartsAndHaveAnyPadding(String compress) throws IOException {
    write("alone/file", 8704);
    shell.run(
        "tar -b1 -cf whole data/alone/file; head -c 5120 whole | %1$s > a; tail -c +5121 whole | %1$s >> a; cp a b; truncate -s %%10240 b"
            .formatted(compress));
    assertWhole(scan("a"));
    assertWhole(scanPipe("b"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"gnu", "pax"})
  void namesThatAreNotUtf8StayApart(String format) throws IOException {
    shell.run(
        "mkdir odd; for end in '\\351' '\\350' '\\303\\251'; do echo x > odd/caf$(printf $end); done; tar -H "
            + format
            + " -cf a odd");
    options.set(Options.VOLUMES, VolumeRule.of(VolumeMode.FILES));
    Report report = scan("a");
    assertThat(codes(report)).isEmpty();
    assertThat(report.results().get(0).volumes().volumes())
        .hasSize(3)
        .anyMatch(volume -> volume.name().endsWith("caf\\xe9"));
  }

  @Test
  void whatCannotBeCountedAsUnpackedIsNamed() throws IOException {
    shell.run(
        "cd data; ln two/é first; zip -q -P secret ../a.zip two/é; zip -q ../a.zip first; tar -cf ../twice first");
    shell.run("tar -cf links -C data first two/é; cat twice twice > joined");
    Report encrypted = scan("a.zip");
    assertThat(encrypted.input().errors()).singleElement().asString().contains("encrypted");
    assertThat(encrypted.input().files()).isEqualTo(1);

    assertThat(scan("joined").input().errors())
        .singleElement()
        .asString()
        .contains("more follows the end");
    options.set(Options.EXCLUDE, List.of("first"));
    assertThat(scan("links").input().errors()).singleElement().asString().contains("hard link");
  }

  @Test
  void anImageThatCanBeReadOnlyOnceGetsAWarning() throws IOException {
    new Qemu(dir).img("create -f qcow2 vm.qcow2 1M");
    shell.run(
        "tar -cf vms vm.qcow2; printf 'VMA\\0\\0\\0\\0\\1%99s' > backup; printf 'EVF\\t\\r\\n\\377\\0%99s' > evidence");
    for (Report report :
        List.of(scanPipe("vm.qcow2"), scan("vms"), scan("backup"), scan("evidence"))) {
      assertThat(codes(report)).containsExactly("image-not-decoded");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"tar -cS -H pax -f small.tar", "tar -cS -f small.tar", "zip -qy small.zip few/*"})
  void aMutatedArchiveIsCountedOrIsAnError(String command) throws IOException {
    shell.run(
        "mkdir few; cd few; seq 300 > "
            + "n".repeat(120)
            + "; truncate -s 1m sparse; echo x >> sparse; cd ..; "
            + command
            + " few; mv small.* small");
    options.set(Options.THREADS, 1);
    Path small = dir.resolve("small");
    DiskFiles.write(small, Sizes.roundUp(Files.size(small), 512) - 1, new byte[1]);
    Mutations.run(
        small,
        DiskFiles.writtenSectors(small, 1 << 20),
        () -> scan("small").status() == Report.Status.READ_ERRORS);
  }
}
