package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.cli.Cli;
import dev.dedupscan.internal.cli.ExitCode;
import dev.dedupscan.internal.cli.RawArguments;
import dev.dedupscan.internal.cli.Terminal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The entry point of the jar that is given to {@code spark-submit}. */
@Command(
    name = "dedupscan-spark.jar",
    synopsisSubcommandLabel = "COMMAND",
    description = "Runs dedupscan's scan on Apache Spark. Its other commands need no cluster.")
public final class SparkMain {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      order = 1000,
      description = "Show this help.")
  boolean help;

  private SparkMain() {}

  public static void main(String[] args) {
    List<JavaSparkContext> started = new ArrayList<>();
    int code =
        run(
            Terminal.ofProcess(),
            () -> {
              started.add(start());
              return started.get(0);
            },
            args);
    started.forEach(JavaSparkContext::close);
    // YARN takes any call to exit for a failure.
    if (code != ExitCode.COMPLETE) {
      System.exit(code);
    }
  }

  private static JavaSparkContext start() {
    return new JavaSparkContext(
        new SparkConf()
            .setIfMissing("spark.app.name", "dedupscan")
            .setIfMissing("spark.log.level", "WARN"));
  }

  /** Runs a command line, asking {@code cluster} for a context at most once. */
  static int run(Terminal terminal, Supplier<JavaSparkContext> cluster, String... args) {
    CommandLine scan = new CommandLine(new SparkScanCommand(terminal, cluster));
    CommandLine root = new CommandLine(new SparkMain()).addSubcommand(scan);
    SingleHostOptions.refuseIn(scan.getCommandSpec(), terminal);
    return new Cli(terminal).execute(root, new RawArguments(args));
  }
}
