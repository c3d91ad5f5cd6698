package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.analysis.Outline;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.model.Part;
import dev.dedupscan.internal.model.Summary;
import dev.dedupscan.internal.source.Findings;
import dev.dedupscan.internal.store.SavedScanStream;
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
  private final Job job;
  private final Listing listing;
  private final long startedMillis = System.currentTimeMillis();
  private @Nullable JavaPairRDD<Long, byte[]> folded;

  /** A finished scan. */
  record Result(Report report, Destination.Writer savedScan) {}

  ClusterScan(JavaSparkContext spark, Job job) {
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
  Result run(Account found, @Nullable Long taskBytes, boolean save, Consumer<String> progress)
      throws IOException, ClassNotFoundException {
    spark.setJobDescription("dedupscan: listing");
    listing.run();
    List<String> volumes = listing.volumeNames();
    Slicing slicing = Slicing.of(job.plan(), listing.account.weight, slots(), taskBytes);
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
            Outline.of(job.plan(), job.request(), volumes),
            save);
    folded = save ? output.persist(StorageLevel.DISK_ONLY()) : null;
    Outcome outcome = Wire.unpack(outcomes(output).treeReduce(Outcome::sum), Outcome.class);

    Account account = Wire.parse(outcome.account(), Account.class);
    account.add(listing.account);
    account.add(found);
    Summary summary = summarize(account, volumes, Math.min(slots(), slicing.tasks()));
    List<Run> runs = List.copyOf(new TreeMap<>(outcome.runs()).values());
    return new Result(
        outcome.folds().report(summary, List.of()),
        out -> {
          spark.setJobDescription("dedupscan: saving");
          SavedScanStream.write(out, summary, runs, Saving.fetch(output, runs));
        });
  }

  private static JavaPairRDD<Long, byte[]> scanAndFold(
      Job job, JavaRDD<String> slices, Outline outline, boolean save) {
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

  private Summary summarize(Account account, List<String> volumes, int tasksAtOnce) {
    InputSummary input = account.input();
    Origin origin =
        new Origin(
            UUID.randomUUID().toString(),
            job.label(),
            job.roots().stream().limit(Findings.LIST_LIMIT).map(Root::typed).toList(),
            input.bytes(),
            startedMillis,
            System.currentTimeMillis() - startedMillis,
            tasksAtOnce * job.budget().threads(),
            tasksAtOnce * job.budget().totalBytes(),
            account.spilledBytes,
            account.codecVersions());
    return new Summary(
        job.plan(),
        job.request().asked(),
        Summary.statusOf(true, input),
        input,
        List.of(new Part(origin, volumes, account.marks())));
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
