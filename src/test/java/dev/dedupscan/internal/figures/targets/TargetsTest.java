package dev.dedupscan.internal.figures.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.entry;

import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.report.TargetResult.Trust;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetsTest {
  private static final String ARRAY =
      """
      # An array of our own.
      block-size = "16k"
      compression = "zstd:1"
      buckets = ["4k", "8k", "16k"]
      min-saving = "12.5%"
      """;

  @TempDir Path folder;

  private String file(String text) throws IOException {
    return Files.writeString(folder.resolve("My array.toml"), text).toString();
  }

  @Test
  void fillsInDefaults() {
    assertThat(Targets.parse("zfs").parameters())
        .containsExactly(
            entry("recordsize", "128k"),
            entry("compression", "lz4"),
            entry("dedup", "off"),
            entry("ashift", "12"),
            entry("version", "2.4"),
            entry("layout", "stripe"),
            entry("width", "1"));
  }

  @Test
  void listsEveryBundledFileAndACopyOfEachMeansTheSame() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("config/targets"))) {
      assertThat(files.map(file -> file.getFileName().toString().replace(".toml", "")))
          .containsExactlyInAnyOrderElementsOf(TargetDefinition.BUILT_IN);
    }
    for (Targets.Description description : Targets.builtIn()) {
      Target copy = Targets.parse("config/targets/" + description.name() + ".toml");
      assertThat(description.summary()).isNotBlank();
      assertThat(copy.trusts().best()).isEqualTo(description.trust());
      assertThat(copy.assumptions()).isNotEmpty();
      assertThat(description.parameters())
          .allSatisfy(
              parameter ->
                  assertThat(copy.parameters().getOrDefault(parameter.name(), ""))
                      .isEqualTo(parameter.defaultValue()));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        " ZFS : Compression = GZIP , DEDUP = Yes, | zfs:compression=gzip-6,dedup=on",
        "zfs:compress=zstd:5 recsize=1 MiB;dedup | zfs:compression=zstd-5,recordsize=1m,dedup=on",
        "zfs:layout=RAID-Z,width=4 | zfs:layout=raidz1,width=4",
        "zfs: | zfs:compression=on",
        "Btrfs:Compress_Force = ZSTD : 7 | btrfs:compress-force=zstd:7",
        "btrfs:compress-force=zstd:0 | btrfs",
        "btrfs:compress-force | btrfs:compress-force=zlib:3",
        "XtremIO X1:buckets=8192, 2 KiB,4k | xtremio-x1",
        "vdo:deduplication=false,codec=none | vdo:dedup=off,compression=off",
        "ceph:min-saving=12.50 % | ceph"
      })
  void readsWhatPeopleType(String typed, String canonical) {
    assertThat(Targets.parse(typed).name()).isEqualTo(typed);
    assertThat(Targets.parse(typed).parameters()).isEqualTo(Targets.parse(canonical).parameters());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "zffs:dedup=on | one of zfs, btrfs",
        "\"\" | one of zfs, btrfs",
        "zfs:recordsiz=1m | unknown key 'recordsiz'; choose from recordsize,",
        "zfs:recordsize=96k | recordsize cannot be '96k'; write a power of two",
        "zfs:recordsize=1m,volblocksize=8k | not both",
        "zfs:compression=gzip-10 | gzip-1 to gzip-9",
        "zfs:compression=zstd-fast-11 | cannot be 'zstd-fast-11'",
        "zfs:dedup=on,dedup=off | dedup is set twice",
        "zfs:dedup= | write on or off",
        "zfs:ashift=4096 | from 9 to 16",
        "zfs:version=2.1 | 2.2, 2.3 or 2.4",
        "zfs:layout=raidz2 | width is missing",
        "zfs:layout=raidz2,width=2 | width cannot be '2'",
        "zfs:width=4 | add layout=mirror",
        "btrfs:compress=zstd | choose from compress-force",
        "btrfs:compress-force=lzo | write zstd,",
        "btrfs:compress-force=zstd:16 | zstd:15",
        "ceph:min-saving=0.125 | with its sign",
        "ceph:min-saving=12,5% | cannot be '12,5%'",
        "ceph:round-up=0 | from 1 to 16m",
        "ceph:pack-limit=4 | pack-size is missing",
        "xtremio-x1:block-size=16k | the largest is the block size (16k)",
        "xtremio-x1:pack-size=4k | conflicts with buckets",
        "xtremio-x1:round-up=3k | conflicts with buckets"
      })
  void namesTheCauseAndTheRemedy(String typed, String message) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Targets.parse(typed))
        .withMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "zfs | VERIFIED",
        "zfs:version=2.2 | FROM_SOURCE",
        "zfs:compression=gzip,dedup=on | FROM_SOURCE",
        "btrfs | VERIFIED",
        "btrfs:compress-force=zstd:9 | FROM_SOURCE",
        "vdo:compression=on | VERIFIED",
        "vdo:compression=off,dedup=off | FROM_SOURCE",
        "ceph:compression=ZLIB | VERIFIED",
        "ceph:header=20 | APPROXIMATE",
        "vdo:compression=zstd | APPROXIMATE",
        "vdo:tail=keep | APPROXIMATE",
        "ontap | APPROXIMATE"
      })
  void trustFollowsTheParameters(String typed, Trust trust) {
    assertThat(Targets.parse(typed).trusts().best()).isEqualTo(trust);
  }

  @Test
  void readsAFileWithOverrides() throws IOException {
    Target target = Targets.parse(file(ARRAY) + ":compression=deflate:9,tail=keep");
    assertThat(target.model().cut()).isEqualTo(new Cut(16384, Tail.KEEP, List.of("deflate:9")));
    assertThat(target.model().cost(TestBlock.data(16384, 5, 4097), 5)).isEqualTo(8192);
    assertThat(target.trusts().best()).isEqualTo(Trust.APPROXIMATE);
  }

  @Test
  void readsAFileSavedOnWindows() throws IOException {
    Map<String, String> expected = Targets.parse(file(ARRAY)).parameters();
    String saved = "\uFEFF" + ARRAY.toUpperCase(Locale.ROOT).replace("\n", "\r\n");
    assertThat(Targets.parse(file(saved)).parameters()).isEqualTo(expected);
  }

  @Test
  void aFileCanStartFromABuiltInTarget() throws IOException {
    String path = file("like = 'zfs'\nvolblocksize = 16384\nversion = 2.2\ndedup = true\n");
    assertThat(Targets.parse(path).parameters())
        .isEqualTo(Targets.parse("zfs:volblocksize=16k,version=2.2,dedup=on").parameters());
    assertThat(Targets.parse(path + ":recordsize=1m").model().cut().tail()).isEqualTo(Tail.ZFS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "roundup = 'big' | roundup cannot be 'big'",
        "rounding = 512 | unknown key 'rounding'",
        "round-up = 4k | straight quotes",
        "Block_Size = 512 | block-size is set twice",
        "trust = 'full' | write verified,",
        "like = 'zffs' | choose from zfs,",
        "[rules] | is a table"
      })
  void namesTheLineOfAMistake(String line, String message) throws IOException {
    String path = file(ARRAY + line);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Targets.parse(path))
        .withMessageStartingWith(path + ", line 6: ")
        .withMessageContaining(message);
  }

  @Test
  void refusesFilesThatAreNoDefinition() throws IOException {
    Map<String, String> causes =
        Map.of(
            "",
            "block-size is missing",
            "#".repeat(70_000),
            "too large",
            "a = " + "[".repeat(30_000),
            "My array.toml");
    for (Map.Entry<String, String> cause : causes.entrySet()) {
      String path = file(cause.getKey());
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Targets.parse(path))
          .withMessageContaining(cause.getValue());
    }
    Path wide = Files.writeString(folder.resolve("wide.toml"), ARRAY, StandardCharsets.UTF_16);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Targets.parse(wide.toString()))
        .withMessageContaining("save it as UTF-8");
  }

  @Test
  void modelCodecsAreNotOffered() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Codecs.parse("brotli"))
        .withMessageNotContainingAny("btrfs", "zfs");
  }
}
