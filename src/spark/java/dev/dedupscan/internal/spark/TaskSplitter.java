package dev.dedupscan.internal.spark;

import com.google.common.collect.Iterators;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Serializable;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * Divides the files among the tasks.
 *
 * <p>A range's task follows from its file and offset alone. So all the ways to one file lead to the
 * same task, and a listing that is computed again, after the files have changed, still cannot give
 * one range to two tasks.
 */
record TaskSplitter(int tasks, long rangeBytes) implements Serializable {
  static final long MIN_TASK_BYTES = Sizes.MIB;

  /** What opening a file costs. It also bounds the files that one task holds in memory. */
  private static final long FILE_WEIGHT = 256 * Sizes.KIB;

  /** Larger tasks meet more of a block's copies, and so compress and shuffle it less often. */
  private static final long USUAL_MAX_TASK_BYTES = 16 * Sizes.GIB;

  private static final long USUAL_MIN_TASK_BYTES = 64 * Sizes.MIB;
  private static final long MAX_RANGE_BYTES = 128 * Sizes.MIB;
  private static final long WHOLE_FILE = 1L << 62;
  private static final int RANGES_PER_TASK = 16;
  private static final int MAX_TASKS = 1_000_000;

  static long weight(ListedPath file) {
    return file.size() + FILE_WEIGHT;
  }

  /** By default, one task for each slot, or as many more as keep them to the usual size. */
  static TaskSplitter of(Recording recording, long weight, int slots, @Nullable Long taskBytes) {
    long wanted =
        taskBytes != null
            ? Sizes.ceilDiv(weight, taskBytes)
            : Math.min(
                Sizes.ceilDiv(weight, USUAL_MIN_TASK_BYTES),
                slots * Sizes.ceilDiv(weight, slots * USUAL_MAX_TASK_BYTES));
    int tasks = (int) Math.max(1, Math.min(MAX_TASKS, wanted));
    long range = Math.min(MAX_RANGE_BYTES, weight / tasks / RANGES_PER_TASK);
    for (Cut cut : recording.cuts()) {
      range = Math.max(range, Math.max(RangeLayout.leastRange(cut), 2L * cut.blockSize() - 1));
      // Only the bytes before a range tell where its first chunk starts, so one task reads them
      // all.
      range = cut.chunking() instanceof Chunking.ByContent ? WHOLE_FILE : range;
    }
    // A power of two that holds any block, so that ranges start where all usual blocks do.
    return new TaskSplitter(tasks, Long.highestOneBit(Math.max(RangeLayout.ALIGNMENT, range)));
  }

  /** Gives each file the number of its volume. */
  static JavaPairRDD<String, Integer> inVolumes(
      ClusterConfig config, JavaRDD<String> files, List<String> volumeNames) {
    Map<String, Integer> numbers = new HashMap<>();
    volumeNames.forEach(name -> numbers.put(name, numbers.size()));
    return files.flatMapToPair(
        json -> {
          ListedPath file = Serialization.parse(json, ListedPath.class);
          Integer number =
              numbers.isEmpty() || config.isTooSmall(file)
                  ? Integer.valueOf(0)
                  : numbers.get(file.volume(config));
          // Only a listing that was computed again can hold a volume that is newer than the scan.
          return number == null
              ? Collections.emptyIterator()
              : List.of(new Tuple2<>(json, number)).iterator();
        });
  }

  /** One partition of {@link FileRange}s for each task, given the files with their volumes. */
  JavaRDD<String> apply(ClusterConfig config, JavaPairRDD<String, Integer> files) {
    return files
        .flatMapToPair(
            numbered -> {
              ListedPath file = Serialization.parse(numbered._1(), ListedPath.class);
              // One task gets a file that is too small, to count it as skipped.
              return Iterators.limit(
                  ranges(config, file, numbered._2()),
                  config.isTooSmall(file) ? 1 : Integer.MAX_VALUE);
            })
        .partitionBy(new HashPartitioner(tasks))
        .values();
  }

  private Iterator<Tuple2<Integer, String>> ranges(
      ClusterConfig config, ListedPath file, int volume) {
    long size = file.size();
    String identity = file.identity(config);
    long firstTask = Math.floorMod(file.taskKey(config), tasks);
    return LongStream.range(0, Math.max(1, Sizes.ceilDiv(size, rangeBytes)))
        .mapToObj(
            i -> {
              long from = i * rangeBytes;
              FileRange range =
                  new FileRange(
                      file, identity, volume, from, from + Math.min(rangeBytes, size - from));
              return new Tuple2<>((int) ((firstTask + i) % tasks), Serialization.json(range));
            })
        .iterator();
  }
}
