package dev.dedupscan.internal.core.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.internal.core.util.FileOpener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SpillingIndexTest {
  @TempDir Path directory;

  private record Key(long high, int low, int tag) {}

  private static final Comparator<Key> ORDER =
      Comparator.comparing(Key::high, Long::compareUnsigned)
          .thenComparing(Key::low, Integer::compareUnsigned)
          .thenComparing(Key::tag);

  static Stream<EntryShape> shapes() {
    return Stream.of(
        EntryShape.BARE,
        new EntryShape(4096, 1, Tags.NONE),
        new EntryShape(1000, 3, Tags.VOLUMES),
        new EntryShape(128 << 10, 1, Tags.NONE),
        new EntryShape(16 << 20, EntryShape.MAX_CODECS, Tags.VOLUMES));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void entriesSurviveSpillsFlushesAndMultiPassMerges(EntryShape shape) throws IOException {
    Random random = new Random(shape.blockSize());
    TreeMap<Key, Long> expected = new TreeMap<>(ORDER);
    try (SpillArea area = new SpillArea(List.of(directory), message -> {});
        SpillingIndex index =
            new SpillingIndex(
                new RunStore(List.of(shape), area, FileOpener.REAL, 3, 0), 96 << 10)) {
      for (int i = 0; i < 40_000; i++) {
        long high = new Random(random.nextInt(random.nextBoolean() ? 20 : 20_000)).nextLong() >> 6;
        int tag =
            shape.tagged()
                ? random.nextInt() >>> Integer.SIZE - 1 - random.nextInt(EntryShape.TAG_BITS)
                : 0;
        long count = random.nextInt(50) == 0 ? 1L << random.nextInt(42) : 1;
        if (!index.countIfResident(0, high, (int) high, tag, count)) {
          index.add(0, high, (int) high, tag, count, length(high, shape), sizes(high, shape));
        }
        expected.merge(new Key(high, (int) high, tag), count, Long::sum);
        if (i % 15_000 == 0) {
          index.flush(2);
        }
      }
      List<Map.Entry<Key, Long>> found = new ArrayList<>();
      for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
        try (EntryCursor cursor = index.open(0, shard)) {
          while (cursor.next()) {
            found.add(Map.entry(new Key(cursor.high, cursor.low, Tags.of(cursor)), cursor.count));
            if (cursor.length != length(cursor.high, shape)
                || !Arrays.equals(cursor.sizes, sizes(cursor.high, shape))) {
              throw new AssertionError("wrong length or sizes for " + cursor.high);
            }
          }
        }
      }

      assertThat(found.equals(new ArrayList<>(expected.entrySet()))).isTrue();
      assertThat(Collections.max(expected.values())).isGreaterThan(1L << 32);
      assertThat(index.store().merges()).isGreaterThan(4);
      assertThat(index.store().files(0, 0)).hasSizeGreaterThan(1);
    }
  }

  @Test
  void aFlushWritesOnlyNewReferencesAndKeepsEntriesResident() throws IOException {
    try (SpillArea area = new SpillArea(List.of(directory), message -> {});
        SpillingIndex index =
            new SpillingIndex(
                new RunStore(List.of(EntryShape.BARE), area, FileOpener.REAL, 8, 0), 1 << 30)) {
      for (long key = 1; key <= 1000; key++) {
        index.add(0, key << 40, 0, 0, 1, 1, ShardedMap.NO_SIZES);
      }
      index.flush(1);
      assertThat(index.countIfResident(0, 5L << 40, 0, 0, 1)).isTrue();
      index.flush(1);

      assertThat(index.store().files(0, 0).get(0).runs())
          .extracting(SortedRun::entries)
          .containsExactly(1000L, 1L);
    }
  }

  @Test
  void aWriteErrorNamesTheDirectoryAndARemedy() throws IOException {
    FileOpener full =
        (file, options) -> {
          throw new IOException("No space left on device");
        };
    try (SpillArea area = new SpillArea(List.of(directory), message -> {});
        SpillingIndex index =
            new SpillingIndex(new RunStore(List.of(EntryShape.BARE), area, full, 8, 0), 0)) {
      assertThatThrownBy(() -> index.add(0, 1, 1, 0, 1, 1, ShardedMap.NO_SIZES))
          .hasMessageContainingAll(directory.toString(), "No space left", "--memory");
    }
    assertThat(directory).isEmptyDirectory();
  }

  private static int length(long high, EntryShape shape) {
    return high % 3 == 0 ? shape.blockSize() : 1 + Math.floorMod(high, shape.blockSize());
  }

  private static int[] sizes(long high, EntryShape shape) {
    return IntStream.range(0, shape.codecs())
        .map(
            codec ->
                high % 5 == 0 ? shape.maxSize() : Math.floorMod(high >> codec, shape.maxSize()))
        .toArray();
  }

  @Test
  void refusesToBeReadOnceASpillHasLostEntries(@TempDir Path spill) throws IOException {
    FileOpener full =
        (file, options) -> {
          throw new IOException("No space left on device");
        };
    try (SpillArea area = new SpillArea(List.of(spill), message -> {});
        SpillingIndex index =
            new SpillingIndex(new RunStore(List.of(EntryShape.BARE), area, full, 4, 0), 0)) {
      assertThatThrownBy(() -> index.add(0, 1, 1, 0, 1, 1, ShardedMap.NO_SIZES))
          .hasMessageContaining("No space");

      assertThatThrownBy(() -> index.open(0, 0).close()).hasMessageContaining("lost entries");
      assertThatThrownBy(() -> index.flush(1)).hasMessageContaining("lost entries");
    }
  }
}
