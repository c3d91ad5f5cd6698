package dev.dedupscan.internal.spark;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.source.walk.VolumeMode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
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
final class Listing implements AutoCloseable {
  private static final int MAX_ROUNDS = 8;
  private static final int TASKS_PER_SLOT = 4;
  private static final int ENOUGH_DIRECTORIES_PER_SLOT = 16;

  final TaskSummary learned = new TaskSummary();

  private final JavaSparkContext spark;
  private final ClusterConfig config;
  private final List<ListedPath> roots = new ArrayList<>();
  private final List<JavaPairRDD<Integer, String>> rounds = new ArrayList<>();

  Listing(JavaSparkContext spark, ClusterConfig config) {
    this.spark = spark;
    this.config = config;
    for (ScanArgument root : config.roots()) {
      roots.add(new ListedPath(roots.size(), "", root.entry()));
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
      level = spread(only(round, ListTask.DIRECTORY), tasksFor(found.directories));
      descend =
          rounds.size() + 1 == MAX_ROUNDS
              || found.directories
                  >= (long) ENOUGH_DIRECTORIES_PER_SLOT * spark.defaultParallelism();
    }
  }

  private int tasksFor(long directories) {
    return (int) Math.max(1, Math.min(directories, TASKS_PER_SLOT * spark.defaultParallelism()));
  }

  /** Each {@link ListedPath} file. One that several arguments reach appears for each. */
  JavaRDD<String> files() {
    JavaRDD<String> files = spark.emptyRDD();
    for (JavaPairRDD<Integer, String> round : rounds) {
      files = files.union(only(round, ListTask.FILE));
    }
    return files;
  }

  /** The names of the volumes, by argument and then by name. */
  List<String> volumeNames() {
    VolumeMode mode = config.volumes();
    List<ListedPath.Volume> volumes = new ArrayList<>();
    if (mode == VolumeMode.ARGUMENTS) {
      roots.forEach(root -> volumes.add(root.volume(mode)));
    } else if (mode != VolumeMode.NONE) {
      // The first round has yielded every child of every argument, each once.
      JavaRDD<String> starts =
          mode == VolumeMode.FILES
              ? files()
              : only(rounds.get(0), ListTask.FILE).union(only(rounds.get(0), ListTask.DIRECTORY));
      VolumeNames.checkCount(starts.count());
      for (String json : volumesOf(starts, mode).collect()) {
        volumes.add(Serialization.parse(json, ListedPath.Volume.class));
      }
    }
    volumes.sort(
        Comparator.comparingInt(ListedPath.Volume::root).thenComparing(ListedPath.Volume::below));
    VolumeNames names = new VolumeNames();
    volumes.forEach(volume -> names.idOf(volume.name(config.roots())));
    return List.copyOf(names.names());
  }

  private static JavaRDD<String> volumesOf(JavaRDD<String> found, VolumeMode mode) {
    return found.map(
        json ->
            Serialization.json(
                Objects.requireNonNull(Serialization.parse(json, ListedPath.class).volume(mode))));
  }

  private static JavaPairRDD<Integer, String> list(
      ClusterConfig config, JavaRDD<String> level, boolean descend) {
    return level
        .<Integer, String>mapPartitionsToPair(given -> new ListTask(config, given, descend))
        .persist(StorageLevel.DISK_ONLY());
  }

  /** By name, not in turn, so that a round that is computed again fills the same partitions. */
  private static JavaRDD<String> spread(JavaRDD<String> directories, int tasks) {
    return directories
        .mapToPair(
            json ->
                new Tuple2<>(Serialization.parse(json, ListedPath.class).entry().taskKey(), json))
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
