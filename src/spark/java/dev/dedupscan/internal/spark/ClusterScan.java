package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.saved.SavedScanStream;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;

/**
 * One scan on a cluster, from the driver's side. Closing it frees what the executors keep for it.
 */
final class ClusterScan implements AutoCloseable {
  private final JavaSparkContext spark;
  private final ClusterConfig job;
  private final Listing listing;
  private final long startedMillis = System.currentTimeMillis();
  private @Nullable JavaPairRDD<Long, byte[]> folded;

  /** A finished scan. */
  record Result(Report report, Destination.Writer savedScan) {}

  ClusterScan(JavaSparkContext spark, ClusterConfig job) {
    this.spark = spark;
    this.job = job;
    this.listing = new Listing(spark, job);
  }

  /**
   * Lists, reads and folds.
   *
   * @param found what the driver met while it looked up the arguments
   * @param taskBytes null for the default
   * @param save whether {@link Result#savedScan} is going to be used
   */
  Result run(TaskSummary found, @Nullable Long taskBytes, boolean save, Consumer<String> progress)
      throws IOException, ClassNotFoundException {
    spark.setJobDescription("dedupscan: listing");
    listing.run();
    List<String> volumes = listing.volumeNames();
    TaskSplitter slicing = TaskSplitter.of(job.plan(), listing.account.weight, slots(), taskBytes);
    progress.accept(
        "reading in "
            + slicing.tasks()
            + (slicing.tasks() == 1 ? " task of " : " tasks, each of ")
            + Sizes.format(job.budget().totalBytes())
            + " of memory");

    spark.setJobDescription("dedupscan: reading and folding");
    JavaPairRDD<Long, byte[]> output =
        scanAndFold(
            job,
            slicing.apply(job, listing.files(), volumes),
            ReportPlan.of(job.plan(), job.request(), volumes),
            save);
    folded = save ? output.persist(StorageLevel.DISK_ONLY()) : null;
    ReducerResult outcome =
        Serialization.unpack(outcomes(output).treeReduce(ReducerResult::sum), ReducerResult.class);

    TaskSummary account = Serialization.parse(outcome.account(), TaskSummary.class);
    account.add(listing.account);
    account.add(found);
    ScanSummary summary = summarize(account, volumes, Math.min(slots(), slicing.tasks()));
    List<Run> runs = List.copyOf(new TreeMap<>(outcome.runs()).values());
    return new Result(
        outcome.folds().report(summary, List.of()),
        out -> {
          spark.setJobDescription("dedupscan: saving");
          SavedScanStream.write(out, summary, runs, SavedScanTransfer.fetch(output, runs));
        });
  }

  private static JavaPairRDD<Long, byte[]> scanAndFold(
      ClusterConfig job, JavaRDD<String> slices, ReportPlan outline, boolean save) {
    ShardPartitioner shards = new ShardPartitioner(slices.getNumPartitions());
    return slices
        .<Integer, byte[]>mapPartitionsToPair(own -> new ScanTask(job, own))
        .partitionBy(shards)
        .mapPartitionsToPair(
            batches ->
                new FoldTask(job, batches)
                    .fold(outline, shards.shardsOf(TaskContext.getPartitionId()), save));
  }

  private static JavaRDD<byte[]> outcomes(JavaPairRDD<Long, byte[]> folded) {
    return folded.filter(pair -> pair._1() == FoldTask.OUTCOME).values();
  }

  /** The tasks that can run at once. */
  private int slots() {
    return Math.max(
        1, spark.defaultParallelism() / new ExecutorSettings(spark.getConf()).threadsPerTask());
  }

  private ScanSummary summarize(TaskSummary account, List<String> volumes, int tasksAtOnce) {
    InputSummary input = account.input();
    Origin origin =
        new Origin(
            UUID.randomUUID().toString(),
            job.label(),
            job.roots().stream().limit(Findings.LIST_LIMIT).map(ScanArgument::typed).toList(),
            input.bytes(),
            startedMillis,
            System.currentTimeMillis() - startedMillis,
            tasksAtOnce * job.budget().threads(),
            tasksAtOnce * job.budget().totalBytes(),
            account.spilledBytes,
            account.codecVersions());
    return new ScanSummary(
        job.plan(),
        job.request().asked(),
        ScanSummary.statusOf(true, input),
        input,
        List.of(new ScanPart(origin, volumes, account.marks())));
  }

  @Override
  public void close() {
    if (!spark.sc().isStopped()) {
      listing.close();
      if (folded != null) {
        folded.unpersist(false);
      }
    }
  }
}
