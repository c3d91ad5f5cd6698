package dev.dedupscan.internal.cli;

import com.google.common.base.Splitter;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.compscan.CompScanRun;
import dev.dedupscan.internal.compscan.Format;
import dev.dedupscan.internal.compscan.HashListing;
import dev.dedupscan.internal.compscan.Mode;
import dev.dedupscan.internal.compscan.OutputFolder;
import dev.dedupscan.internal.compscan.ResultFiles;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.session.ScanSession;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.settings.ScanOptions;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** CompScan's command line, which has no command name. */
@Command(
    name = "dedupscan",
    sortOptions = false,
    customSynopsis = "dedupscan [OPTIONS] pathIn pathOut blockSize[,...] superblockSize format",
    description = "Counts as CompScan does, and writes its CSV files.",
    footer =
        "%n--mapType, --mapMemoryChunk, --mapListSize and --buffer-size are accepted and ignored.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class CompScanCommand implements Callable<Integer> {
  /** The ways to leave a path out that CompScan would have read, by their keys in a report. */
  private static final Map<String, String> LEFT_OUT =
      Map.of(
          "links", "symbolic links",
          "specialFiles", "special files",
          "reachedTwice", "hard links and other second ways to a file",
          "pseudoFileSystems", "pseudo file systems",
          "snapshotDirectories", "snapshot directories");

  @Parameters(index = "0", paramLabel = "pathIn", description = "The directory or file to read.")
  Path input;

  @Parameters(index = "1", paramLabel = "pathOut", description = "The directory for the results.")
  Path output;

  @Parameters(index = "2", paramLabel = "blockSize", description = "Dedup units, such as 512,4k.")
  String blockSizes;

  @Parameters(index = "3", paramLabel = "superblockSize", description = "The unit of compression.")
  String superblockSize;

  @Parameters(
      index = "4",
      paramLabel = "format",
      description = "None, LZ4[:0-17], GZIP[:1-9], LZW or ZSTD[:level].")
  String format;

  @Option(
      names = "--mode",
      paramLabel = "MODE",
      parameterConsumer = ModeReader.class,
      description =
          "NORMAL: one result. BIG SIZE: also one for each file, of those of at least SIZE."
              + " VMDK: the same for vmdk, vhd, vhdx and txt files.")
  Mode mode = Mode.NORMAL;

  @Option(names = "--vmdk", description = "The same as --mode VMDK.")
  boolean vmdk;

  @Option(names = "--overwrite", description = "Replace earlier results instead of numbering.")
  boolean overwrite;

  @Option(names = "--hashes", description = "Print each fingerprint and its count.")
  boolean hashes;

  @Option(names = "--verbose", description = "Name each file as it is found.")
  boolean verbose;

  @Option(names = "--usage", description = "Show memory use at the end.")
  boolean usage;

  @Option(
      names = {"--log", "--report"},
      paramLabel = "FILE",
      description = "Append progress to a file.")
  @Nullable Path log;

  @Option(names = "--pause", description = "Wait for Enter before starting.")
  boolean pause;

  @Mixin final CompScanOptions limits = new CompScanOptions();

  @Option(
      names = {"-h", "--help", "--mapOptions"},
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  private final Terminal terminal;

  CompScanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  /** Reads the one or two words after {@code --mode}. */
  static final class ModeReader implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // picocli hands over a Stack.
    public void consumeParameters(Stack<String> words, ArgSpec option, CommandSpec command) {
      try {
        option.setValue(
            switch (words.isEmpty() ? "" : words.pop().strip().toUpperCase(Locale.ROOT)) {
              case "NORMAL" -> Mode.NORMAL;
              case "VMDK" -> Mode.VMDK;
              case "BIG" -> Mode.big(Sizes.parse(words.isEmpty() ? "" : words.pop()));
              default -> throw new InvalidSettingException("choose NORMAL, BIG SIZE or VMDK");
            });
      } catch (InvalidSettingException e) {
        throw new ParameterException(command.commandLine(), "--mode: " + e.getMessage(), e);
      }
    }
  }

  @Override
  public Integer call() throws IOException {
    CompScanRun run = run();
    if (!Files.exists(input)) {
      throw new InvalidSettingException(
          "pathIn %s does not exist; name a directory or file to read", PathNames.name(input));
    }
    if (log != null && Files.exists(log) && Files.isSameFile(log, input)) {
      throw new InvalidSettingException("--log names the input; choose another file");
    }
    ProgressBar progress = new ProgressBar(terminal, terminal.interactive(), System::nanoTime);
    ScanOptions settings = new ScanOptions();
    limits.applyTo(settings);
    run.applyTo(
        settings,
        verbose ? file -> progress.onWarning("Found " + PathNames.name(file)) : file -> {});
    if (log != null) {
      settings.outputFiles.add(log);
    }
    ScanConfig config = settings.build();
    OutputFolder folder = new OutputFolder(output, overwrite);
    if (limits.obsolete != null) {
      terminal.say("map and buffer tuning is no longer needed, and is ignored");
    }
    if (pause) {
      terminal.say("press Enter to start");
      System.in.read();
    }
    ScanListener listener = log == null ? progress : new ProgressLog(log, progress);
    try (ProgressBar bar = progress.abandoningOnSignal();
        ScanSession session = ScanSession.start(config, listener)) {
      ScanSummary summary = session.awaitSummary();
      if (summary.status() == Report.Status.STOPPED) {
        throw new CancellationException();
      }
      checkInput(summary.input(), run.mode(), listener);
      ResultFiles results = new ResultFiles(run, summary, session.entries(), folder, listener);
      bar.erase();
      try {
        if (hashes) {
          HashListing.print(
              run, summary.plan(), session.entries(), terminal.out(), terminal.signals()::received);
        }
        terminal.print(results.totals());
      } finally {
        if (!terminal.signals().received()) {
          results.save();
        }
      }
      return conclude(summary, listener);
    }
  }

  private CompScanRun run() {
    List<Integer> sizes = new ArrayList<>();
    for (String size : Splitter.onPattern(Values.LIST).split(blockSizes)) {
      sizes.add(Cut.checkBlockSize(Sizes.parse(size)));
    }
    int superblock =
        Values.read(
            "superblockSize", superblockSize, typed -> Cut.checkBlockSize(Sizes.parse(typed)), 0);
    return new CompScanRun(
        input, sizes, superblock, Format.parse(format), vmdk ? Mode.VMDK : mode, hashes);
  }

  private void checkInput(InputSummary read, Mode mode, ScanListener listener) throws IOException {
    read.skipped()
        .forEach(
            (key, count) -> {
              if (LEFT_OUT.containsKey(key) && count > 0) {
                listener.onWarning("Not counted: " + LEFT_OUT.get(key) + " (" + count + ").");
              }
            });
    if (read.files() == 0 && !mode.perFile()) {
      throw new IOException(
          PathNames.name(input) + " holds no file that can be read; check pathIn");
    }
    if (read.files() == 0) {
      listener.onWarning("No file matches the mode.");
    }
  }

  private int conclude(ScanSummary summary, ScanListener listener) {
    if (terminal.signals().received()) {
      listener.onWarning("Stopped; results may be missing from " + PathNames.name(output) + ".");
      return terminal.signals().exitCodeOr(ExitCode.FAILED);
    }
    if (usage) {
      Origin origin = summary.parts().get(0).origin();
      listener.onWarning(
          "Memory: a budget of "
              + Sizes.format(origin.memoryBytes())
              + ", a Java heap of "
              + Sizes.format(Runtime.getRuntime().totalMemory())
              + ", and "
              + Sizes.format(origin.spilledBytes())
              + " spilled to disk.");
    }
    if (summary.input().errorCount() > 0) {
      listener.onWarning(
          "The results are partial. Paths not read in full: " + summary.input().errorCount() + ".");
    }
    listener.onWarning("Saved in " + PathNames.name(output) + ".");
    return ExitCode.of(summary.status());
  }
}
