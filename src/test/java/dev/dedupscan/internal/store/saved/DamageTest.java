package dev.dedupscan.internal.store.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.dedupscan.SavedScans;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.RefusedFileException;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A damaged saved scan is refused by name. It never loads as a smaller scan, nor crashes. */
class DamageTest {
  private static final List<String> ODD_VALUES =
      List.of(
          "null",
          "-1",
          "0",
          "1",
          "513",
          "2147483647",
          "9223372036854775807",
          "1e99",
          "\"\"",
          "\"PAD\"",
          "true",
          "false",
          "[]",
          "[null]",
          "{}",
          "{\"a\":null}");

  @TempDir Path dir;
  private Path good;
  private Path bad;
  private Report original;

  private void save(String kind) throws IOException {
    good = dir.resolve("good.dds");
    bad = dir.resolve("bad.dds");
    Path data = Files.createDirectory(dir.resolve("data"));
    Random random = new Random(1);
    Files.write(data.resolve("a"), TestData.mixed(random, 70_000));
    Files.write(data.resolve("b"), TestData.mixed(random, 30_000));
    Path list = Files.writeString(dir.resolve("list"), dir.resolve("missing").toString());
    ScanSettings.Builder settings =
        ScanSettings.builder().paths(data).filesFrom(list).blockSizes(4096);
    switch (kind) {
      case "volumes" -> settings.volumes(ScanSettings.Volumes.FILES);
      case "targets" -> settings.targets("zfs", "btrfs");
      case "sampled" -> settings.compressSample(2);
      default -> {}
    }
    original = Sessions.save(settings, good);
  }

  private Report load() throws IOException {
    return SavedScans.of(List.of(bad))
        .withResources(16 << 20, 1)
        .withSpillDirectories(dir)
        .report();
  }

  private void assertRefused(String words) {
    assertThatThrownBy(this::load)
        .isInstanceOf(RefusedFileException.class)
        .hasMessageContainingAll(bad.toString(), words);
  }

  /** Returns whether the file was refused. */
  private boolean assertRefusedOrWhole(String change) {
    try {
      Report report = load();
      ReportFormat.TEXT.render(report);
      ReportFormat.JSON.render(report);
      for (BlockSizeResult result : report.results()) {
        assertThat(result.dataBytes()).as(change).isEqualTo(original.results().get(0).dataBytes());
      }
      return false;
    } catch (RefusedFileException e) {
      assertThat(e).as(change).hasMessageContaining(bad.toString());
      return true;
    } catch (IOException | RuntimeException e) {
      throw new AssertionError(change + ": " + e + " at " + e.getStackTrace()[0], e);
    }
  }

  @Test
  void everyTruncationIsRefused() throws IOException {
    save("plain");
    Files.copy(good, bad);
    try (FileChannel file = FileChannel.open(bad, StandardOpenOption.WRITE)) {
      for (long length = file.size() - 1; length >= 0; length--) {
        file.truncate(length);
        assertThatThrownBy(() -> SavedScanFile.open(bad, FileOpener.REAL))
            .hasMessageContaining(bad + " is damaged: it is truncated");
      }
    }
  }

  @Test
  void flippedBitsAreRefused() throws IOException {
    save("targets");
    byte[] bytes = Files.readAllBytes(good);
    int body = new Documented(good).runs.stream().mapToInt(run -> run.length).sum();
    Random random = new Random(2);
    for (int round = 0; round < 200; round++) {
      byte[] flipped = bytes.clone();
      int at =
          round < 16
              ? round
              : bytes.length - 1 - random.nextInt(round % 2 == 0 ? body : bytes.length);
      flipped[at] ^= (byte) (1 << random.nextInt(8));
      Files.write(bad, flipped);
      assertRefused("");
    }
  }

  @Test
  void otherFilesAreToldApart() throws IOException {
    save("plain");
    Documented newer = new Documented(good);
    newer.version = 4;
    newer.writeTo(bad);
    assertRefused("format version 4, newer");
    Files.writeString(bad, ReportFormat.JSON.render(original));
    assertRefused("is not a saved scan");
    Files.write(bad, Files.readAllBytes(good));
    Files.write(bad, Files.readAllBytes(good), StandardOpenOption.APPEND);
    assertRefused("it has grown");
  }

  @Test
  void runsLeftOutOrSwappedAreRefusedThoughAllChecksumsHold() throws IOException {
    save("plain");
    for (int shard = 0; shard < 256; shard++) {
      Documented file = new Documented(good);
      if (file.runs.get(shard).length == 0) {
        continue;
      }
      Collections.swap(file.runs, shard, shard ^ 1);
      Collections.swap(file.at("runs.0").getAsJsonArray().asList(), shard, shard ^ 1);
      file.writeTo(bad);
      assertRefused("impossible entry");
      file = new Documented(good);
      file.runs.set(shard, new byte[0]);
      file.at("runs.0")
          .getAsJsonArray()
          .set(shard, JsonParser.parseString("{bytes:0,entries:0,checksum:0}"));
      file.writeTo(bad);
      assertRefused("do not add up");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"volumes", "targets", "sampled"})
  void changedEntriesWithRepairedChecksums(String kind) throws IOException {
    save(kind);
    Random random = new Random(3);
    int refused = 0;
    for (int round = 0; round < 150; round++) {
      Documented file = new Documented(good);
      int number;
      do {
        // The first shard of a stream has the tallies and empty blocks, so it gets more than its
        // share.
        number = random.nextInt(file.runs.size()) & (round % 3 == 0 ? -256 : -1);
      } while (file.runs.get(number).length == 0);
      byte[] run = file.runs.get(number);
      int at = random.nextInt(run.length - 4);
      run[at] ^= (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt());
      file.repairRun(number);
      file.writeTo(bad);
      refused +=
          assertRefusedOrWhole("round " + round + ", run " + number + ", byte " + at) ? 1 : 0;
    }
    assertThat(refused).isBetween(40, 149);
  }

  @ParameterizedTest
  @ValueSource(strings = {"volumes", "targets", "sampled"})
  void changedHeadersWithRepairedChecksums(String kind) throws IOException {
    save(kind);
    Random random = new Random(kind.hashCode());
    List<String> paths =
        new ArrayList<>(List.of("runs.0", "runs.0.0", "runs.0.0.bytes", "runs.0.0.entries"));
    listPaths("scan", new Documented(good).at("scan"), paths);
    int refused = 0;
    for (String path : paths) {
      for (int round = 0; round < Integer.getInteger("dedupscan.rounds", 3); round++) {
        Documented file = new Documented(good);
        String value = ODD_VALUES.get(random.nextInt(ODD_VALUES.size()));
        JsonElement parent = file.at(path.substring(0, path.lastIndexOf('.')));
        String key = path.substring(path.lastIndexOf('.') + 1);
        if (parent.isJsonArray()) {
          parent.getAsJsonArray().set(Integer.parseInt(key), JsonParser.parseString(value));
        } else {
          parent.getAsJsonObject().add(key, JsonParser.parseString(value));
        }
        file.writeTo(bad);
        refused += assertRefusedOrWhole(path + " = " + value) ? 1 : 0;
      }
    }
    assertThat(refused).isGreaterThan(paths.size());
  }

  private static void listPaths(String path, JsonElement value, List<String> paths) {
    Map<String, JsonElement> children =
        new LinkedHashMap<>(value.isJsonObject() ? value.getAsJsonObject().asMap() : Map.of());
    for (int i = 0; value.isJsonArray() && i < value.getAsJsonArray().size(); i++) {
      children.put(Integer.toString(i), value.getAsJsonArray().get(i));
    }
    children.forEach(
        (key, child) -> {
          paths.add(path + "." + key);
          listPaths(path + "." + key, child, paths);
        });
  }
}
