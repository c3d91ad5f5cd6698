package dev.dedupscan.internal.spark;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.model.VolumeNames;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import scala.Tuple2;

/**
 * The files under the arguments, found by the executors and kept on their disks.
 *
 * <p>Each round lists one level and spreads its subdirectories over the cluster. Once there are
 * enough of them to keep every core busy, a last round takes whole subtrees.
 */
final class ClusterListing implements AutoCloseable {
  private static final int MAX_ROUNDS = 8;
  private static final int TASKS_PER_SLOT = 4;
  private static final int ENOUGH_DIRECTORIES_PER_SLOT = 16;

  final TaskSummary learned = new TaskSummary();

  private final JavaSparkContext spark;
  private final ClusterConfig config;
  private final List<ListedPath> roots = new ArrayList<>();
  private final List<JavaPairRDD<Integer, String>> rounds = new ArrayList<>();

  ClusterListing(JavaSparkContext spark, ClusterConfig config) {
    this.spark = spark;
    this.config = config;
    for (ScanArgument root : config.roots()) {
      roots.add(new ListedPath(roots.size(), "", root.info()));
    }
  }

  void run() {
    JavaRDD<String> level =
        spark.parallelize(
            new ArrayList<>(Lists.transform(roots, Serialization::json)), tasksFor(roots.size()));
    boolean descend = false;
    while (true) {
      JavaPairRDD<Integer, String> round = list(config, level, descend);
      rounds.add(round);
      TaskSummary found =
          TaskSummary.ofText(only(round, ListTask.SUMMARY).reduce(TaskSummary::sum));
      learned.add(found);
      if (found.directories == 0) {
        return;
      }
      level = spread(config, only(round, ListTask.DIRECTORY), tasksFor(found.directories));
      descend =
          rounds.size() + 1 == MAX_ROUNDS
              || found.directories
                  >= (long) ENOUGH_DIRECTORIES_PER_SLOT * spark.defaultParallelism();
    }
  }

  int tasksFor(long directories) {
    return (int) Math.max(1, Math.min(directories, TASKS_PER_SLOT * spark.defaultParallelism()));
  }

  /** Each {@link ListedPath} file. One that several arguments reach appears for each. */
  JavaRDD<String> files() {
    return all(ListTask.FILE);
  }

  /** In a scan with a catalogue, each directory, with the number of its entries as its size. */
  JavaRDD<String> folders() {
    return all(ListTask.LISTED);
  }

  private JavaRDD<String> all(int kind) {
    JavaRDD<String> all = spark.emptyRDD();
    for (JavaPairRDD<Integer, String> round : rounds) {
      all = all.union(only(round, kind));
    }
    return all;
  }

  /**
   * The names of the volumes of these files and of the listed directories, by argument and then by
   * name.
   */
  List<String> volumeNames(JavaRDD<String> files) {
    if (config.volumes().rule().isNone()) {
      return List.of();
    }
    JavaPairRDD<String, Integer> volumes =
        firstArguments(config, files.union(all(ListTask.VOLUME)));
    VolumeNames.checkCount(volumes.count());
    return volumes.collect().stream()
        .sorted(
            Comparator.comparing((Tuple2<String, Integer> volume) -> volume._2())
                .thenComparing(Tuple2::_1))
        .map(Tuple2::_1)
        .toList();
  }

  /** The name of each volume, with the first argument that leads to it. */
  private static JavaPairRDD<String, Integer> firstArguments(
      ClusterConfig config, JavaRDD<String> found) {
    return found
        .map(json -> Serialization.parse(json, ListedPath.class))
        .filter(listed -> listed.isDirectory() || !config.isTooSmall(listed))
        .mapToPair(listed -> new Tuple2<>(listed.volume(config), listed.root()))
        .reduceByKey(Math::min);
  }

  private static JavaPairRDD<Integer, String> list(
      ClusterConfig config, JavaRDD<String> level, boolean descend) {
    return level
        .<Integer, String>mapPartitionsToPair(given -> new ListTask(config, given, descend))
        .persist(StorageLevel.DISK_ONLY());
  }

  /** By name, not in turn, so that a round that is computed again fills the same partitions. */
  static JavaRDD<String> spread(ClusterConfig config, JavaRDD<String> directories, int tasks) {
    return directories
        .mapToPair(
            json -> new Tuple2<>(Serialization.parse(json, ListedPath.class).taskKey(config), json))
        .partitionBy(new HashPartitioner(tasks))
        .values();
  }

  private static JavaRDD<String> only(JavaPairRDD<Integer, String> round, int kind) {
    return round.filter(pair -> pair._1() == kind).values();
  }

  @Override
  public void close() {
    rounds.forEach(round -> round.unpersist(false));
  }
}
