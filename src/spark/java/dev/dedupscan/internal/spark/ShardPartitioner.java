package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.index.EntryShape;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partitioner;

/**
 * Gives each reducer a range of fingerprints in every stream, and the first one the task summaries.
 */
final class ShardPartitioner extends Partitioner {
  private final int reducers;

  /** Makes as many reducers as there are scan tasks, up to one for each shard. */
  ShardPartitioner(int scanTasks) {
    reducers = Math.min(scanTasks, EntryShape.SHARDS);
  }

  @Override
  public int numPartitions() {
    return reducers;
  }

  @Override
  public int getPartition(Object key) {
    int run = (Integer) key;
    return run == ShuffleRecords.SUMMARY
        ? 0
        : run % EntryShape.SHARDS * reducers / EntryShape.SHARDS;
  }

  List<Integer> shardsOf(int reducer) {
    return IntStream.range(0, EntryShape.SHARDS)
        .filter(shard -> getPartition(shard) == reducer)
        .boxed()
        .toList();
  }
}
