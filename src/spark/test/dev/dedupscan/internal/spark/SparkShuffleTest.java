package dev.dedupscan.internal.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.index.Tags;
import dev.dedupscan.internal.core.util.FileOpener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Batches and their merging, against a {@link TreeMap}. */
class SparkShuffleTest {
  private static final List<EntryShape> SHAPES = List.of(new EntryShape(4096, 0, Tags.NONE));

  @TempDir Path dir;

  private static EntryCursor over(SortedMap<Long, Long> counts) {
    Iterator<Map.Entry<Long, Long>> entries = counts.entrySet().iterator();
    return new EntryCursor(0) {
      @Override
      public boolean next() {
        if (!entries.hasNext()) {
          return false;
        }
        Map.Entry<Long, Long> entry = entries.next();
        high = entry.getKey();
        count = entry.getValue();
        length = 4096;
        return true;
      }

      @Override
      public void close() {}
    };
  }

  private static List<byte[]> pack(SortedMap<Long, Long> counts, RunBuffers buffers)
      throws IOException {
    List<byte[]> batches = new ArrayList<>();
    EntryCursor cursor = over(counts);
    ShuffleRecords.Packed batch;
    do {
      batch = ShuffleRecords.pack(cursor, buffers);
      if (batch != null) {
        batches.add(batch.bytes().toByteArray());
      }
    } while (batch != null && !batch.last());
    return batches;
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "16384, 1", "16385, 2", "40000, 3"})
  void aLongRunIsCutIntoBatches(long entries, int batches) throws IOException {
    SortedMap<Long, Long> counts = new TreeMap<>();
    LongStream.range(0, entries).forEach(key -> counts.put(key, 1L));
    RunBuffers buffers = new RunBuffers(0, SHAPES);
    List<byte[]> packed = pack(counts, buffers);
    SortedMap<Long, Long> unpacked = new TreeMap<>();
    for (byte[] batch : packed) {
      unpacked.putAll(drain(ShuffleRecords.open(batch, SHAPES.get(0), buffers)));
    }
    assertThat(packed).hasSize(batches);
    assertThat(unpacked).isEqualTo(counts);
  }

  @ParameterizedTest
  @CsvSource({"4, 1000000000", "64, 1000"})
  void manyTasksAreMergedThroughTheDisk(int fanIn, long heapLimit) throws IOException {
    Random random = new Random(fanIn);
    SortedMap<Long, Long> expected = new TreeMap<>();
    try (SpillArea area = new SpillArea(List.of(dir), warning -> {})) {
      RunStore store = new RunStore(SHAPES, area, FileOpener.REAL, fanIn, 0);
      ReceivedRuns inbox = new ReceivedRuns(store, fanIn, heapLimit);
      for (int task = 0; task < 1001; task++) {
        SortedMap<Long, Long> counts = new TreeMap<>();
        random.longs(50, 0, 20_000).forEach(key -> counts.merge(key, 1L, Long::sum));
        counts.forEach((key, count) -> expected.merge(key, count, Long::sum));
        for (byte[] batch : pack(counts, store.buffers())) {
          inbox.add(0, batch);
        }
      }
      assertThat(drain(inbox.open(0, 0))).isEqualTo(expected);
      assertThat(store.merges()).isPositive();
    }
  }

  @Test
  void everyShardHasOneReducerInAllStreams() {
    for (int tasks : List.of(1, 3, 100, 256, 70_000)) {
      ShardPartitioner partitioner = new ShardPartitioner(tasks);
      List<Integer> shards = new ArrayList<>();
      for (int reducer = 0; reducer < partitioner.numPartitions(); reducer++) {
        for (int shard : partitioner.shardsOf(reducer)) {
          assertThat(partitioner.getPartition(5 * EntryShape.SHARDS + shard)).isEqualTo(reducer);
          shards.add(shard);
        }
      }
      assertThat(shards).isEqualTo(IntStream.range(0, EntryShape.SHARDS).boxed().toList());
    }
  }

  private static SortedMap<Long, Long> drain(EntryCursor cursor) throws IOException {
    SortedMap<Long, Long> counts = new TreeMap<>();
    try (cursor) {
      while (cursor.next()) {
        assertThat(counts.put(cursor.high, cursor.count)).isNull();
      }
    }
    return counts;
  }
}
