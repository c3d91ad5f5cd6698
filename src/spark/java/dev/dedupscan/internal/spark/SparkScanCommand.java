package dev.dedupscan.internal.spark;

import com.google.common.collect.Lists;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.cli.ExitCode;
import dev.dedupscan.internal.cli.FigureOptions;
import dev.dedupscan.internal.cli.OutputOptions;
import dev.dedupscan.internal.cli.Terminal;
import dev.dedupscan.internal.cli.Values;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.InputSummary;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.SparkException;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code scan}, on Spark. */
@Command(
    name = "scan",
    sortOptions = false,
    customSynopsis = "spark-submit [SPARK OPTIONS] dedupscan-spark.jar scan [OPTIONS] URI...",
    description =
        "Reads data on a Spark cluster, and reports what deduplication and compression would save.",
    footer = "%n-o and --save take a path on the driver, or a URI with a scheme.")
final class SparkScanCommand implements Callable<Integer> {
  @Mixin final FigureOptions figures = new FigureOptions();
  @Mixin final OutputOptions output = new OutputOptions();

  @Parameters(
      paramLabel = "URI",
      description = "A directory or file: file:, hdfs:, s3a: and so on.")
  List<String> uris = new ArrayList<>();

  @Option(
      names = "--exclude",
      paramLabel = "GLOB",
      description = "Leave out names or paths that match. Repeatable.")
  List<String> excludes = new ArrayList<>();

  @Option(names = "--min-size", paramLabel = "SIZE", description = "Leave out smaller files.")
  @Nullable String minSize;

  @Option(names = "--skip-nothing", description = "Also enter .snapshot and .zfs.")
  boolean skipNothing;

  @Option(
      names = "--images",
      paramLabel = "raw",
      description = "Disk images are always read as plain files here.")
  @Nullable String images;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "The budget of one task. Default: its part of half the executor's overhead memory, and at least 32m.")
  @Nullable String memory;

  @Option(
      names = "--task-size",
      paramLabel = "SIZE",
      description =
          "The bytes that a task reads, on average. Default: an equal part for each core, from 64m to 16g.")
  @Nullable String taskSize;

  @Option(
      names = "--readers",
      paramLabel = "N",
      description = "Reads in flight in one task; more help with many small objects. Default: 1.")
  @Nullable String readers;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Keep the scan, for 'dedupscan report' and 'merge'.")
  @Nullable String save;

  @Option(
      names = "--label",
      paramLabel = "NAME",
      description = "The scan's name in merges. Default: Spark's application ID.")
  @Nullable String label;

  @Spec @Nullable CommandSpec spec;

  private final Terminal terminal;
  private final Supplier<JavaSparkContext> cluster;

  private long minBytes;
  private int readersPerTask = 1;
  private @Nullable Long memoryBytes;
  private @Nullable Long taskBytes;

  SparkScanCommand(Terminal terminal, Supplier<JavaSparkContext> cluster) {
    this.terminal = terminal;
    this.cluster = cluster;
  }

  @Override
  public Integer call() throws Exception {
    Figures wanted = Figures.of(figures);
    readOptions();
    try {
      return scan(cluster.get(), wanted);
    } catch (SparkException e) {
      throw new IOException(
          "Spark gave up: " + TaskAttempt.reason(Failures.root(e)) + ". Its log has the details.",
          e);
    }
  }

  /** Refuses all that it can before Spark is started, which takes a while. */
  private void readOptions() {
    if (uris.isEmpty()) {
      throw new InvalidSettingException("nothing to scan; name a URI, as in: scan hdfs:///data");
    }
    if (images != null && !images.strip().equalsIgnoreCase("raw")) {
      throw new InvalidSettingException(
          "--images: on Spark, disk images are only read raw; to read them as their guests do,"
              + " run 'dedupscan scan --save' and merge the scans");
    }
    Values.apply("--format", "", unused -> output.format());
    Values.apply("--label", label, ScanSettings.builder()::label);
    Values.apply("--min-size", minSize, typed -> minBytes = Sizes.parse(typed));
    Values.apply("--memory", memory, typed -> memoryBytes = Sizes.parse(typed));
    Values.apply(
        "--readers",
        readers,
        typed -> readersPerTask = Budget.checkThreads("readers", Values.count(typed)));
    Values.apply("--task-size", taskSize, typed -> taskBytes = Sizes.parse(typed));
    if (taskBytes != null && taskBytes < TaskSplitter.MIN_TASK_BYTES) {
      throw new InvalidSettingException(
          "--task-size is in bytes and starts at 1m; for 4 GiB, write 4g");
    }
    filter().nameRules();
  }

  private ClusterConfig.Filter filter() {
    return new ClusterConfig.Filter(excludes, minBytes, skipNothing);
  }

  private int scan(JavaSparkContext spark, Figures wanted)
      throws IOException, ClassNotFoundException, SparkException {
    Configuration hadoop = spark.hadoopConfiguration();
    HadoopStorage.tune(hadoop);
    TaskSummary found = new TaskSummary();
    List<ScanArgument> roots = findRoots(hadoop, found);
    List<URI> precious = new ArrayList<>(Lists.transform(roots, root -> root.item().uri()));
    Destination saved = destination(save, hadoop, precious);
    Destination reported = destination(reportUri(), hadoop, precious);
    Path reportFile = reported == null ? output.file() : null;
    if (reportFile != null) {
      output.check(precious.stream().filter(Storages::isLocal).map(Path::of).toList());
      precious.add(reportFile.toAbsolutePath().normalize().toUri());
    }
    List<URI> ownFiles = List.copyOf(precious.subList(roots.size(), precious.size()));

    try (ClusterScan scan = new ClusterScan(spark, job(spark, wanted, roots, ownFiles))) {
      ClusterScan.Result result = scan.run(found, taskBytes, saved != null, terminal::say);
      for (InputSummary.Problem error : result.report().input().errors()) {
        terminal.say("cannot read " + error.path() + ": " + error.message());
      }
      try {
        write(output.format().render(result.report()), reported);
      } finally {
        if (saved != null) {
          saved.write(result.savedScan());
        }
      }
      return ExitCode.of(result.report().status());
    }
  }

  private List<ScanArgument> findRoots(Configuration hadoop, TaskSummary found) throws IOException {
    Storages storages = new Storages(hadoop, TaskSummary.newFindings());
    List<ScanArgument> roots = new ArrayList<>();
    for (String typed : uris) {
      try {
        roots.add(ScanArgument.find(typed, hadoop, storages));
      } catch (IOException e) {
        if (!TaskAttempt.isLasting(e)) {
          throw new IOException(
              "cannot reach "
                  + typed
                  + ": "
                  + TaskAttempt.reason(e)
                  + ". Check the URI and the file system's settings.",
              e);
        }
        found.errors.add(typed, TaskAttempt.reason(e), true);
      }
    }
    return roots;
  }

  /**
   * The value of {@code -o} if it has a scheme, whose two slashes a {@link Path} would not keep.
   */
  private @Nullable String reportUri() {
    List<String> values = Objects.requireNonNull(spec).findOption("-o").originalStringValues();
    String typed = values.isEmpty() ? "" : values.get(values.size() - 1);
    return ScanArgument.hasScheme(typed) ? typed : null;
  }

  private static @Nullable Destination destination(
      @Nullable String typed, Configuration hadoop, List<URI> precious) throws IOException {
    if (typed == null) {
      return null;
    }
    Destination destination = new Destination(typed, hadoop);
    destination.checkIsNot(precious);
    precious.add(destination.uri());
    return destination;
  }

  private ClusterConfig job(
      JavaSparkContext spark, Figures wanted, List<ScanArgument> roots, List<URI> ownFiles) {
    ExecutorSettings executors = new ExecutorSettings(spark.getConf());
    long bytes =
        memoryBytes != null ? memoryBytes : executors.bytesPerTask(spark.defaultParallelism());
    return new ClusterConfig(
        roots,
        filter(),
        ownFiles,
        wanted.volumes(),
        wanted.request(),
        wanted.plan(),
        label != null ? label.strip() : spark.sc().applicationId(),
        Budget.divide(wanted.plan(), bytes, executors.threadsPerTask(), readersPerTask),
        executors.attempts(),
        new SerializableConfiguration(spark.hadoopConfiguration()));
  }

  private void write(String report, @Nullable Destination destination) throws IOException {
    if (destination == null) {
      output.write(report, terminal);
      return;
    }
    try {
      destination.write(out -> out.write(report.getBytes(StandardCharsets.UTF_8)));
    } catch (IOException e) {
      terminal.print(report);
      throw new IOException(e.getMessage() + " The report went to standard output instead.", e);
    }
  }
}
