package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.Qemu;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A report on a catalogue gives what a scan with the same volumes does. */
class CatalogTest extends FolderTest {
  private static final String TARGETS = " -b 4k -t vdo -t windows-dedup --open-archives ";

  @BeforeEach
  void makeTree() throws IOException {
    TestData.tree(Files.createDirectories(dir.resolve("data/a/inner")), new Random(1), 8, 200_000);
    noise("data/a/photo.JPG", 30_000);
    noise("data/vm/base", MIB);
    noise("data/b-c/old.txt", 9000);
    noise("data/top.txt", 5000);
    new Qemu(dir).img("create -f qcow2 -F raw -b ../vm/base data/a/clone.qcow2");
    shell.run(
        "cd data; mkdir b empty b/none; cp -r a/inner b; ln a/photo.JPG b/photo.txt; ln a/photo.JPG b/again.txt; ln a/photo.JPG link; touch -d 2001-01-01 b-c/old.txt; tar -cf b/in.tar b-c a/inner; ln b/in.tar a/in.tar; tar -cf ../given.tar b-c a/inner; tar -rf ../given.tar b-c; chown 1 top.txt || true");
  }

  private static void assertSameFigures(Outcome actual, Outcome expected) {
    for (String part :
        List.of("results", "targets", "input.bytes", "input.files", "input.bases", "highlights")) {
      assertThat(at(actual, part)).as(part).isEqualTo(at(expected, part));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"./data", "./data ./data/a ./data/top.txt ./given.tar"})
  void everyGroupingEqualsAScanWithIt(String paths) {
    assertSameFigures(
        json("scan --catalog --save ./all.dds" + TARGETS + paths), json("scan" + TARGETS + paths));
    for (String rule :
        List.of("arguments", "children", "depth=2", "depth=3", "types", "age", "owner", "files")) {
      assertSameFigures(
          json("report ./all.dds --volumes " + rule),
          json("scan --volumes " + rule + TARGETS + paths));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"children", "types", "files"})
  void hardLinksCostABackupTheSameInAnyVolumes(String rule) {
    Outcome expected = json("scan -t borg ./data");
    json("scan -t borg --catalog --save ./all.dds ./data");
    for (String command : List.of("scan -t borg ./data", "report ./all.dds")) {
      Outcome outcome = json(command + " --volumes " + rule);
      assertThat(number(outcome, "input.skipped.reachedTwice")).isEqualTo(4);
      assertThat(at(outcome, "targets.0.metadataBytes"))
          .isEqualTo(at(expected, "targets.0.metadataBytes"));
    }
  }

  @Test
  void ownersAreNamed() throws IOException {
    String owner = Files.getOwner(dir.resolve("data/top.txt")).getName();
    assertThat(
            at(json("scan ./data/top.txt --volumes owner"), "results.0.volumes.0.name")
                .getAsString())
        .isEqualTo(owner);
  }

  @Test
  void theVolumesOfTheScanAreTheDefault() {
    Outcome expected = json("scan ./data --volumes children");
    assertSameFigures(json("scan ./data --volumes children --catalog --save ./all.dds"), expected);
    assertSameFigures(json("report ./all.dds"), expected);
    assertSameFigures(json("report ./all.dds --volumes none"), json("scan ./data"));
  }

  @ParameterizedTest
  @CsvSource({
    "./data/b-c/,b-c,",
    "./data/a/inner,/a/inner,--volumes=types",
    "./data/top.txt,top.txt,--volumes=arguments",
    "*.txt,*.txt,",
    "./data/a,/a,--volumes=depth=2"
  })
  void deletingAnyFolderOrFileLeavesWhatAScanOfTheRestTakes(
      String without, String exclude, String volumes) {
    json("scan ./data --images raw --catalog --save ./all.dds");
    Outcome report =
        json("report ./all.dds --without " + without + (volumes == null ? "" : " " + volumes));
    assertThat(number(report, "results.0.without.remainingBytes"))
        .isEqualTo(
            number(
                json("scan ./data --images raw --exclude " + exclude),
                "results.0.codecs.0.uniqueCompressedBytes"));
  }

  @Test
  void mergedCataloguesKeepEveryGrouping() throws IOException {
    shell.run("cp -a data copy; rm -r copy/b");
    for (String host : List.of("data", "copy")) {
      json("scan --catalog" + TARGETS + "--label %1$s --save ./%1$s.dds ./%1$s".formatted(host));
    }
    run("merge -o ./both.dds ./data.dds ./copy.dds").assertClean();
    for (String rule : List.of("children", "types")) {
      Outcome expected = json("scan --volumes " + rule + TARGETS + "./data ./copy");
      for (String files : List.of("./both.dds", "./data.dds ./copy.dds")) {
        Outcome report = json("report --volumes " + rule + " " + files);
        assertThat(at(report, "results")).isEqualTo(at(expected, "results"));
        assertThat(at(report, "targets")).isEqualTo(at(expected, "targets"));
      }
    }
    assertThat(
            at(json("diff --volumes children ./data.dds ./copy.dds"), "removedVolumes").getAsInt())
        .isEqualTo(1);
  }

  @Test
  void whatNeedsACatalogueSaysSo() throws IOException {
    noise("other/file", 5000);
    json("scan ./other --save ./plain.dds");
    json("scan ./data --catalog --save ./all.dds");
    run("report ./plain.dds --volumes types").assertRefused(2, "plain.dds", "--catalog");
    run("duplicates ./plain.dds").assertRefused(2, "plain.dds", "--catalog");
    run("scan ./other --since ./plain.dds").assertRefused(2, "plain.dds", "--catalog");
    run("scan ./other --since ./typo.dds --save ./plain.dds").assertRefused(2, "typo.dds");
    run("scan ./other --catalog").assertRefused(2, "--save");
    run("merge -o ./all.dds ./all.dds ./plain.dds").assertRefused(1, "catalogue");
    assertThat(run("merge -o ./both.dds ./all.dds ./plain.dds").assertCode(0).err())
        .contains("catalogue");
  }

  @Test
  void aDamagedCatalogueIsRefused() throws IOException {
    json("scan ./data --catalog --save ./all.dds");
    Path saved = dir.resolve("all.dds");
    DiskFiles.write(saved, Files.size(saved) - 100, TestData.noise(1, 4));
    run("report ./all.dds").assertRefused(1, "all.dds", "checksum");
  }
}
