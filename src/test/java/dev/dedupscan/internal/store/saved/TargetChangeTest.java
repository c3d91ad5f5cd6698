package dev.dedupscan.internal.store.saved;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.dedupscan.SavedScans;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.ScanSettings.Volumes;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Difference;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Changes whose size on a target is known from how they were made. */
class TargetChangeTest extends PairTest {
  private static Map<String, Long> addedByVolume(Change change) {
    return change.volumes().stream()
        .collect(
            Collectors.toMap(one -> one.name().replaceFirst(".*/", ""), Change.Volume::addedBytes));
  }

  @Test
  void overwritesCountForTheirSectorsAndNewFilesWhole() throws IOException {
    byte[] table = write("old/db/table", TestData.noise(1, 8 * MIB)).clone();
    for (int at = 0; at < table.length; at += MIB / 2) {
      table[at]++;
    }
    write("new/db/table", table);
    write("old/logs/monday", TestData.noise(2, 4 * MIB));
    write("new/logs/tuesday", TestData.noise(3, 4 * MIB));

    for (Change change :
        scanBoth(
                options ->
                    options.blockSizes(BLOCK).targets("btrfs", "ceph").volumes(Volumes.CHILDREN))
            .difference()
            .targets()) {
      assertThat(change.addedBytes().value()).isEqualTo(4 * MIB + 16 * BLOCK);
      assertThat(addedByVolume(change)).isEqualTo(Map.of("db", 16L * BLOCK, "logs", 4L * MIB));
    }
  }

  @Test
  void packingAddsNoNoiseToASmallChangeOrAnUnchangedVolume() throws IOException {
    byte[] disk = write("old/changed", TestData.mixed(new Random(1), 16 * MIB));
    write("new/changed", Bytes.concat(TestData.noise(99, 5 * BLOCK), disk));
    write("old/same", write("new/same", TestData.mixed(new Random(2), 4 * MIB)));

    Change change =
        scanBoth(options -> options.targets("vdo").volumes(Volumes.CHILDREN))
            .difference()
            .targets()
            .get(0);
    assertThat(change.addedBytes().value()).isEqualTo(5 * BLOCK);
    assertThat(change.removedBytes().value()).isZero();
    assertThat(addedByVolume(change)).isEqualTo(Map.of("changed", 5L * BLOCK, "same", 0L));
  }

  @Test
  void theSameDataAddsNothingButAnIndexThatIsWrittenEveryTime() throws IOException {
    for (int i = 0; i < 20; i++) {
      write("old/" + i, write("new/" + i, TestData.noise(i, 10_000 * (1 + i))));
    }
    List<Change> changes =
        scanBoth(
                options ->
                    options.targets(
                        "pbs", "windows-dedup", "restic", "borg", "kopia", "veeam", "zfs"))
            .difference()
            .targets();

    assertThat(changes.get(0).addedBytes().value()).isEqualTo(20 * 32 + 21 * 4096);
    assertThat(changes.subList(1, changes.size()))
        .allSatisfy(change -> assertThat(change.addedBytes().value()).isZero());
    Files.delete(dir.resolve("new/0"));
    assertThat(
            scanBoth(options -> options.targets("restic"))
                .difference()
                .targets()
                .get(0)
                .addedBytes()
                .value())
        .as("a new list of files")
        .isBetween(500L, 5000L);
  }

  @Test
  void mergedScansArePairedByHostAndAgesNotAtAll() throws IOException {
    write("data/a", TestData.noise(1, BLOCK));
    Path first = save("first", ScanSettings.builder().label("one").volumes(Volumes.FILES), "data");
    write("data/b", TestData.noise(2, BLOCK));
    Path later = save("later", ScanSettings.builder().label("one").volumes(Volumes.FILES), "data");
    Path other = save("other", ScanSettings.builder().label("two").volumes(Volumes.FILES), "data");
    List<Path> days = List.of(dir.resolve("1.dds"), dir.resolve("2.dds"));
    SavedScans.of(List.of(first, other)).withOverlap(true).mergeInto(days.get(0));
    SavedScans.of(List.of(later, other)).withOverlap(true).mergeInto(days.get(1));

    Difference merged = SavedScans.of(days).difference();
    assertThat(
            List.of(
                merged.results().get(0).volumes().size(),
                merged.addedVolumes(),
                merged.removedVolumes()))
        .containsExactly(3, 1, 0);
    Path ages = save("ages", ScanSettings.builder().volumes(Volumes.AGE), "data");
    assertThat(SavedScans.of(List.of(ages, ages)).difference().results().get(0).volumes())
        .isEmpty();
  }
}
