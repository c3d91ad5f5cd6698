package dev.dedupscan.internal.store.saved;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import dev.dedupscan.SavedScans;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.NoteGroup;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two saved scans, joined. */
class DifferenceTest extends PairTest {
  private static final long HOUR = 3_600_000;

  /** A copy in which some blocks are overwritten. */
  private static byte[] edited(byte[] bytes, Random random, int edits) {
    byte[] copy = bytes.clone();
    for (int edit = 0; edit < edits; edit++) {
      System.arraycopy(
          TestData.mixed(random, BLOCK),
          0,
          copy,
          BLOCK * random.nextInt(bytes.length / BLOCK),
          BLOCK);
    }
    return copy;
  }

  private static Multiset<ByteBuffer> blocks(int size, byte[]... files) {
    Multiset<ByteBuffer> blocks = HashMultiset.create();
    for (byte[] file : files) {
      for (int at = 0; at < file.length; at += size) {
        byte[] block = Arrays.copyOfRange(file, at, Math.min(file.length, at + size));
        if (!Arrays.equals(block, new byte[block.length])) {
          blocks.add(ByteBuffer.wrap(block));
        }
      }
    }
    return blocks;
  }

  private static long bytes(Collection<ByteBuffer> blocks) {
    return blocks.stream().mapToLong(ByteBuffer::capacity).sum();
  }

  /** Kept, added and removed. */
  private static List<Long> naive(Multiset<ByteBuffer> older, Multiset<ByteBuffer> newer) {
    return List.of(
        bytes(Sets.intersection(older.elementSet(), newer.elementSet())),
        bytes(Sets.difference(newer.elementSet(), older.elementSet())),
        bytes(Sets.difference(older.elementSet(), newer.elementSet())));
  }

  private static List<Figure> parts(Change change) {
    return List.of(change.keptBytes(), change.addedBytes(), change.removedBytes());
  }

  private static List<String> warnings(Difference difference) {
    return difference.noteGroups().stream()
        .filter(NoteGroup::isWarning)
        .map(NoteGroup::code)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void agreesWithANaiveCountInTotalAndForEachVolume(int seed) throws IOException {
    Random random = new Random(seed);
    byte[] first = write("old/a", TestData.mixed(random, 2 * MIB + 77));
    byte[] gone = write("old/gone", TestData.mixed(random, MIB));
    byte[] second = write("new/a", edited(first, random, 60));
    byte[] fresh = write("new/fresh", TestData.mixed(random, MIB + 5));

    Difference difference =
        scanBoth(
                options -> options.blockSizes(BLOCK, 4 * BLOCK).volumes(ScanSettings.Volumes.FILES))
            .withResources(16 * MIB, seed)
            .difference();

    assertThat(difference.results()).hasSize(2);
    assertThat(List.of(difference.addedVolumes(), difference.removedVolumes()))
        .containsExactly(1, 1);
    for (Change change : difference.results()) {
      int size = change.blockSize();
      assertThat(Lists.transform(parts(change), Figure::value))
          .isEqualTo(naive(blocks(size, first, gone), blocks(size, second, fresh)));
      Change.Volume volume = Iterables.getOnlyElement(change.volumes());
      assertThat(List.of(volume.keptBytes(), volume.addedBytes(), volume.removedBytes()))
          .isEqualTo(naive(blocks(size, first), blocks(size, second)));
    }
  }

  @Test
  void withDedupBothTakeWhatOneScanOfBothDoesAndWithoutItTheLargerCount() throws IOException {
    Random random = new Random(4);
    byte[] first = write("old/a", TestData.mixed(random, 4 * MIB));
    byte[] second = write("new/a", edited(first, random, 200));
    String[] targets = {
      "zfs:recordsize=4k,compression=off", "zfs:recordsize=16k,dedup=on", "xtremio-x2", "vdo"
    };
    List<Change> changes = scanBoth(options -> options.targets(targets)).difference().targets();
    Report together =
        Scan.run(
            ScanSettings.builder()
                .paths(dir.resolve("old"), dir.resolve("new"))
                .targets(targets)
                .build());

    for (int i = 1; i < targets.length; i++) {
      assertThat(changes.get(i).bothBytes())
          .as(targets[i])
          .isEqualTo(together.targets().get(i).allocatedBytes());
      assertThat(changes.get(i).snapshotBytes()).isNull();
    }
    Multiset<ByteBuffer> older = blocks(BLOCK, first);
    Multiset<ByteBuffer> newer = blocks(BLOCK, second);
    // Without compression ZFS stores blocks of zeros too.
    long zeros = first.length - Math.min(bytes(older), bytes(newer));
    assertThat(changes.get(0).bothBytes().value())
        .isEqualTo(bytes(Multisets.union(older, newer)) + zeros);
  }

  @ParameterizedTest
  @CsvSource({"4,1", "1,4"})
  void intervalsOfSamplesHoldTheExactChange(int index, int compress) throws IOException {
    Random random = new Random(index);
    byte[] first = write("old/a", TestData.mixed(random, 24 * MIB));
    write("new/a", edited(first, random, 1500));
    String[] targets = {
      "zfs:recordsize=16k,dedup=on", "zfs:recordsize=16k", "vdo", "windows-dedup"
    };
    Difference exact = scanBoth(options -> options.blockSizes(BLOCK).targets(targets)).difference();
    // Only one of the two need be a sample.
    save(
        "new",
        ScanSettings.builder()
            .blockSizes(BLOCK)
            .targets(targets)
            .indexSample(index)
            .compressSample(compress),
        "new");
    Difference sampled =
        SavedScans.of(List.of(dir.resolve("old.dds"), dir.resolve("new.dds"))).difference();

    assertThat(sampled.sampled()).isTrue();
    assertThat(sampled.results().get(0).addedBytes().estimated()).isEqualTo(index > 1);
    List<Change> wanted = Lists.newArrayList(Iterables.concat(exact.results(), exact.targets()));
    List<Change> found = Lists.newArrayList(Iterables.concat(sampled.results(), sampled.targets()));
    for (int i = 0; i < wanted.size(); i++) {
      for (int part = 0; part < 3; part++) {
        Figure estimate = parts(found.get(i)).get(part);
        assertThat(parts(wanted.get(i)).get(part).value())
            .as("part %d of row %d", part, i)
            .isBetween(estimate.low(), estimate.high());
      }
    }
    assertThat(sampled.targets().get(0).addedBytes().high())
        .isLessThan(exact.targets().get(0).addedBytes().value() * 3 / 2);
  }

  private Difference startedApart(long millis) throws IOException {
    Documented newer = new Documented(dir.resolve("new.dds"));
    long started =
        new Documented(dir.resolve("old.dds")).at("scan.parts.0.origin.startedMillis").getAsLong();
    newer.object("scan.parts.0.origin").addProperty("startedMillis", started + millis);
    return SavedScans.of(List.of(dir.resolve("old.dds"), newer.writeTo(dir.resolve("later.dds"))))
        .difference(30);
  }

  @Test
  void theRateAndTheRetainedCopiesFollowFromWhatWasAdded() throws IOException {
    write("old/a", write("new/a", TestData.noise(1, 4 * MIB)));
    write("new/b", TestData.noise(2, MIB));
    scanBoth(options -> options);

    Change change = startedApart(48 * HOUR).results().get(0);
    assertThat(change.addedBytesPerDay()).isEqualTo(Figure.exact(MIB / 2));
    assertThat(change.retainedBytes()).isEqualTo(Figure.exact((4 + 29) * MIB));
    assertThat(startedApart(HOUR / 2).results().get(0).addedBytesPerDay()).isNull();
    assertThat(warnings(startedApart(-48 * HOUR))).containsExactly("scans-swapped");
  }

  @Test
  void aRealSnapshotOnBtrfsHoldsNoLessThanTheFloor() throws IOException {
    String target = "btrfs:compress-force=zstd:3";
    try (Shell shell = new Shell(dir)) {
      shell.assume("truncate -s 300m disk; mkfs.btrfs --quiet disk; mkdir pool");
      shell.mount("-o loop,compress-force=zstd:3 disk", "pool");
      shell.run("btrfs subvolume create pool/new");
      Random random = new Random(5);
      write("pool/new/a", letters(random, 16 * MIB));
      shell.run("btrfs subvolume snapshot -r pool/new pool/old");
      try (RandomAccessFile file = new RandomAccessFile(dir.resolve("pool/new/a").toFile(), "rw")) {
        file.seek(MIB);
        file.write(letters(random, 4 * MIB));
        for (int edit = 0; edit < 100; edit++) {
          file.seek((long) BLOCK * random.nextInt(4096));
          file.write(letters(random, BLOCK));
        }
      }
      List<Path> saved = new ArrayList<>();
      for (String name : List.of("old", "new")) {
        saved.add(
            save(name, ScanSettings.builder().blockSizes(BLOCK).targets(target), "pool/" + name));
      }
      Change change = SavedScans.of(saved).difference().targets().get(0);

      String used =
          "btrfs filesystem sync pool; btrfs filesystem df --raw pool | sed -n 's/^Data.*used=//p'";
      long withSnapshot = Long.parseLong(shell.run(used));
      // A fresh copy shows what the newer data takes with no extent of the older left in it.
      shell.run("cp --reflink=never --sparse=never pool/new/a pool/copy");
      long held = withSnapshot - (Long.parseLong(shell.run(used)) - withSnapshot);

      assertThat(change.snapshotIsFloor()).isTrue();
      assertThat(change.snapshotBytes().value()).isBetween(held / 2, held);
      assertThat(change.bothBytes().value())
          .isBetween(change.oldBytes().value() + held / 2, withSnapshot);
    }
  }
}
