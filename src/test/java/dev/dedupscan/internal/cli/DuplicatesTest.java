package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import com.google.gson.JsonElement;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The lists of duplicates, against jdupes and naive counts. */
class DuplicatesTest extends FolderTest {
  private Outcome list(String arguments) {
    return json("duplicates --top all " + arguments);
  }

  private List<String> pathsOf(JsonElement group) {
    return group.getAsJsonObject().getAsJsonArray("paths").asList().stream()
        .map(path -> path.getAsString().replace(dir + "/", ""))
        .toList();
  }

  /** Each entry of a list, as its paths with spaces between. */
  private List<String> entries(Outcome outcome, String list) {
    return at(outcome, list).getAsJsonArray().asList().stream()
        .map(group -> String.join(" ", pathsOf(group)))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void groupsAndTotalsAreThoseOfJdupesAndKeepingOneOfEachLosesNothing(int seed) throws IOException {
    shell.assume("command -v jdupes");
    Random random = new Random(seed);
    List<Path> folders = new ArrayList<>(List.of(Files.createDirectory(dir.resolve("t"))));
    for (int step = 0; step < 60; step++) {
      Path place =
          folders
              .get(random.nextInt(folders.size()))
              .resolve("abc-. ".charAt(random.nextInt(4)) + "" + step);
      Path source = folders.get(random.nextInt(folders.size()));
      if (step % 4 == 0) {
        folders.add(Files.createDirectory(place));
      } else if (step % 7 == 0 && !place.startsWith(source)) {
        shell.run("cp -r '%s' '%s'".formatted(source, place));
      } else {
        int kind = random.nextInt(25);
        Files.write(place, TestData.mixed(new Random(kind), kind * 1500));
      }
    }
    long total = 0;
    Set<String> groups = new HashSet<>();
    for (String group : Splitter.on("\n\n").split(shell.run("jdupes -qr t"))) {
      List<String> paths = group.lines().sorted().toList();
      groups.add(String.join(" ", paths));
      total += Files.size(dir.resolve(paths.get(0))) * (paths.size() - 1);
    }
    Outcome outcome = list("./t");
    assertThat(number(outcome, "identicalFileBytes")).isEqualTo(total);
    assertThat(entries(outcome, "files")).isNotEmpty().isSubsetOf(groups);
    for (JsonElement group : at(outcome, "folders").getAsJsonArray()) {
      for (String copy : pathsOf(group)) {
        shell.run(
            "(cd %s; find . -type f -exec md5sum {} + | sort) > one; (cd %s; find . -type f -exec md5sum {} + | sort) | cmp - one"
                .formatted(copy, pathsOf(group).get(0)));
      }
    }

    String contents = "find t -type f -size +0 -exec md5sum {} + | cut -c1-32 | sort";
    String distinct = shell.run(contents + " -u");
    for (CSVRecord row :
        CSVFormat.RFC4180
            .builder()
            .setHeader()
            .get()
            .parse(new StringReader(run("duplicates --top all -f csv ./t").assertCode(0).out()))) {
      if (row.get("keep").equals("false")) {
        shell.run("rm -rf '" + row.get("path") + "'");
      }
    }
    assertThat(shell.run(contents)).isEqualTo(distinct);
  }

  @Test
  void onlyTheTopmostFoldersAndTheFilesThatTheyDoNotExplainAreListed() throws IOException {
    noise("t/one/sub/a", 50_000);
    noise("t/one/b", 20_000);
    shell.run(
        "cd t; cp -r one two; mkdir two/empty; cp one/b b; mkdir renamed; cp one/sub/a renamed/z");
    Outcome outcome = list("./t");
    assertThat(entries(outcome, "folders")).containsExactly("t/one t/two");
    assertThat(number(outcome, "folders.0.savedBytes")).isEqualTo(70_000);
    assertThat(entries(outcome, "files"))
        .containsExactly("t/one/sub/a t/renamed/z t/two/sub/a", "t/b t/one/b t/two/b");
    assertThat(entries(list("./t --min-size 30k"), "files")).hasSize(1);
    assertThat(number(json("duplicates --top 1 ./t"), "unlistedFiles")).isEqualTo(1);

    shell.run("rm -r t/b t/renamed");
    assertThat(entries(list("./t"), "files")).isEmpty();
    assertThat(entries(list("./t"), "overlaps")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ln -s a two/link",
        "echo > two/x.tmp",
        "mkfifo two/pipe",
        "touch two/empty",
        "ln -f one/a two/a",
        "mkdir two/.snapshot",
        "mv two/a two/b"
      })
  void foldersThatDifferInAnyEntryAreNoGroup(String change) throws IOException {
    noise("t/one/a", 9000);
    noise("t/one/c", 9000);
    shell.run("cd t; cp -r one two; " + change);
    assertThat(entries(list("./t --exclude *.tmp"), "folders")).isEmpty();
  }

  @Test
  void filesThatOnlyLookAlikeAreNoGroup() throws IOException {
    noise("x", 4096);
    noise("y", 4096);
    shell.run(
        "mkdir t; cd t; cat ../x ../y > xy; cat ../y ../x > yx; cat ../x ../x > xx; cp xy longer; truncate -s +4096 longer; ln xx link; touch none nothing; (head -c 4096 /dev/zero; cat xy) > later");
    Outcome outcome = list("./t ./t/xy");
    assertThat(entries(outcome, "files")).isEmpty();
    assertThat(number(outcome, "identicalFileBytes")).isZero();
  }

  @Test
  void aSparseFileIsIdenticalToItsFullCopyWhateverTheTargets() throws IOException {
    noise("t/a", 5000);
    shell.run("cd t; truncate -s 3m a; echo end >> a; cp --sparse=never a b");
    for (String options : List.of("-t btrfs", "-t restic", "-t zfs", "-b 1000")) {
      json("scan ./t --catalog --save ./t.dds " + options);
      assertThat(entries(list("./t.dds"), "files")).containsExactly("t/a t/b");
    }
  }

  @Test
  void disksThatDifferOnlyInWhatTheScanLeftOutAreNoGroup() throws IOException {
    noise("t/a", 2 * MIB);
    noise("t/b", 2 * MIB);
    shell.assume("mkswap -q t/a; dd if=t/a of=t/b bs=4k count=1 conv=notrunc");
    json("scan ./t --catalog --skip-free-space --save ./t.dds");
    assertThat(entries(list("./t.dds"), "files")).isEmpty();
  }

  @Test
  void copiesAreFoundBetweenHostsButNoFileIsItsOwnCopy() throws IOException {
    noise("one/work/a", 9000);
    shell.run("mkdir two; cp -a one/work two/old; echo > two/more");
    json("scan ./one --catalog --label first --save ./1.dds");
    json("scan ./two --catalog --label second --save ./2.dds");
    run("merge -o ./both.dds ./1.dds ./2.dds").assertClean();
    assertThat(entries(list("./both.dds"), "folders"))
        .containsExactly("first:one/work second:two/old");

    shell.run("chmod 600 one/work/a");
    json("scan ./one --catalog --label again --save ./3.dds");
    run("duplicates ./1.dds ./3.dds").assertRefused(1, "--allow-overlap");
    Outcome outcome = list("./1.dds ./3.dds --allow-overlap");
    assertThat(Iterables.concat(entries(outcome, "folders"), entries(outcome, "files"))).isEmpty();
  }

  @Test
  void scansThatRepeatALabelAndAPathAreNumbered() throws IOException {
    noise("t/a", 9000);
    json("scan ./t --catalog --label host --save ./1.dds");
    shell.run("mv t old; cp -r old t");
    json("scan ./t --catalog --label host --save ./2.dds");
    assertThat(entries(list("./1.dds ./2.dds --allow-overlap"), "folders"))
        .containsExactly("host#1:t host#2:t");
  }

  @Test
  void aFileIsKeptRatherThanAMemberOfAnArchive() throws IOException {
    noise("t/z", 9000);
    shell.run("cd t; tar -cf a.tar z");
    Outcome outcome = list("./t --open-archives");
    assertThat(entries(outcome, "files")).containsExactly("t/a.tar/z t/z");
    assertThat(at(outcome, "files.0.keep").getAsString()).endsWith("t/z");
  }

  @Test
  void reflinkedCopiesAreMarkedAndSaveNothing() throws IOException {
    shell.assume("truncate -s 320M xfs; mkfs.xfs -q -m reflink=1 xfs; mkdir t");
    shell.mount("-o loop xfs", "t");
    noise("t/a", 100_000);
    shell.run("cd t; cp --reflink=always a b; cp --reflink=never a c; sync -f .");
    Outcome outcome = list("./t");
    assertThat(at(outcome, "files.0.reflinked").toString().replace(dir + "/", ""))
        .isEqualTo("[\"t/a\",\"t/b\"]");
    assertThat(number(outcome, "files.0.savedBytes")).isEqualTo(100_000);
  }

  private Set<ByteBuffer> blocksOf(String path) throws IOException {
    Set<ByteBuffer> blocks = new HashSet<>();
    try (Stream<Path> tree = Files.walk(dir.resolve(path))) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        for (int at = 0; at < bytes.length; at += 4096) {
          blocks.add(ByteBuffer.wrap(bytes, at, Math.min(4096, bytes.length - at)));
        }
      }
    }
    return blocks;
  }

  private long shared(String one, String other) throws IOException {
    return Sets.intersection(blocksOf(one), blocksOf(other)).stream()
        .mapToLong(ByteBuffer::remaining)
        .sum();
  }

  @ParameterizedTest
  @ValueSource(ints = {5, 30})
  void overlapsAreThoseOfANaiveCount(int clones) throws IOException {
    byte[] template = TestData.noise(99, 40 * 4096);
    Random random = new Random(clones);
    List<Long> all = new ArrayList<>();
    for (int clone = 0; clone < clones; clone++) {
      Path disk =
          Files.write(
              Files.createDirectories(dir.resolve("t/vm")).resolve("disk" + clone), template);
      for (int write = 0; write < 12; write++) {
        DiskFiles.write(
            disk,
            4096L * random.nextInt(40),
            TestData.noise(100 + random.nextInt(clones * 6), 4096));
      }
      for (int earlier = 0; earlier < clone; earlier++) {
        all.add(shared("t/vm/disk" + earlier, "t/vm/disk" + clone));
      }
    }
    noise("t/alice/v1/src/a", 300_000);
    noise("t/alice/v1/readme", 9000);
    noise("t/alice/own", 9000);
    shell.run("mkdir t/bob; cp -r t/alice/v1 t/bob/v2; echo more >> t/bob/v2/src/a");

    Outcome outcome = list("./t");
    assertThat(entries(outcome, "overlaps"))
        .startsWith("t/alice/v1 t/bob/v2", "t/alice/v1/src/a t/bob/v2/src/a");
    for (JsonElement pair : at(outcome, "overlaps").getAsJsonArray()) {
      assertThat(pair.getAsJsonObject().get("sharedBytes").getAsLong())
          .isEqualTo(shared(pathsOf(pair).get(0), pathsOf(pair).get(1)));
    }
    assertThat(number(json("duplicates --top 3 ./t"), "overlaps.2.sharedBytes"))
        .isEqualTo(Collections.max(all));
    assertThat(entries(list("./t --depth 1"), "overlaps"))
        .contains("t/alice t/bob")
        .doesNotContain("t/alice/v1 t/bob/v2");
  }

  @Test
  void everyFormatReplacesItsOwnEarlierOutput() throws IOException {
    noise("t/a", 9000);
    shell.run("cp t/a t/b");
    for (int round = 0; round < 2; round++) {
      run("duplicates ./t -o ./o.txt -o ./o.json -o ./o.csv -o ./o.html -o ./o.prom").assertClean();
    }
    assertThat(dir.resolve("o.txt")).content().contains("8.79 KiB to save: 2 copies of 8.79 KiB");
    run("duplicates ./t --top 0").assertRefused(2, "--top");
  }
}
