package dev.dedupscan.internal.cli;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.ScanSettings.Images;
import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.ForeignFileException;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.figures.render.DryRunReport;
import dev.dedupscan.internal.run.session.Session;
import dev.dedupscan.internal.store.saved.Replacement;
import dev.dedupscan.internal.store.saved.SavedScanWriter;
import dev.dedupscan.report.DryRun;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** {@code dedupscan scan}. */
@Command(
    name = "scan",
    sortOptions = false,
    customSynopsis = "dedupscan scan [OPTIONS] PATH...",
    description = "Reads data, and reports what deduplication and compression would save.",
    footer = {
      "%nSizes are powers of 1024: 4096, 4k, 16MiB, 1.5g.",
      "%nExamples:",
      "  dedupscan scan /data",
      "  dedupscan scan -b 4k,16k,128k -c lz4,zstd -o report.html /dev/sdb",
      "  dedupscan scan -t zfs:compression=zstd,dedup=on -t vdo --volumes children /vms",
      "  dedupscan scan -t zfs:recordsize=16k/128k/1m,compression=lz4/zstd /data",
      "  dedupscan scan -t vdo --growth 20%% --years 3 --fill 80%% --protection 8+2 /vms",
      "  dedupscan scan --direct --rate 200m --checkpoint ckpt --time-limit 6h /share",
      "  dedupscan scan --skip-free-space --volumes children /var/lib/libvirt/images",
      "  ssh nas tar -cS /data | dedupscan scan --open-archives --fast -f json -"
    })
final class ScanCommand implements Callable<Integer> {
  @Mixin final FigureOptions figures = new FigureOptions();
  @Mixin final OutputOptions output = new OutputOptions();
  @Mixin final InputOptions input = new InputOptions();
  @Mixin final ResourceOptions resources = new ResourceOptions();

  @Option(
      names = "--dry-run",
      description = "Only show the bytes to read and the worst-case spill.")
  boolean dryRun;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Keep the scan, for 'report' and 'merge'.")
  @Nullable Path save;

  @Option(
      names = "--label",
      paramLabel = "NAME",
      description = "The scan's name in merges. Default: the host name.")
  @Nullable String label;

  @Option(
      names = "--checkpoint",
      paramLabel = "DIR",
      description = "Keep checkpoints here; the same command then resumes.")
  @Nullable Path checkpoint;

  @Option(
      names = "--checkpoint-interval",
      paramLabel = "TIME",
      description = "Time between checkpoints. Default: 60s.")
  @Nullable String checkpointInterval;

  @Option(
      names = "--retry-errors",
      description = "Go on from the checkpoint, and read again only what failed.")
  boolean retryErrors;

  @Option(
      names = "--time-limit",
      paramLabel = "TIME",
      description = "Stop and report after this long, such as 90m or 6h.")
  @Nullable String timeLimit;

  private final Terminal terminal;

  ScanCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    ScanConfig settings = settings();
    try (ProgressBar progress = resources.progressBar(terminal, output.quiet)) {
      if (input.paths.size() == 1 && isSavedScan(input.paths.get(0))) {
        progress.onWarning(
            input.paths.get(0)
                + " is a saved scan, read here as plain data; 'dedupscan report' shows its figures.");
      }
      if (dryRun) {
        return dryRun(settings, progress);
      }
      terminal.signals().onStop(() -> {});
      try (Session scan = Session.start(settings, progress)) {
        Runnable stop =
            () -> {
              progress.onWarning(
                  "Stopping. "
                      + terminal.signals().howToRepeat()
                      + " to exit at once, without a report.");
              scan.stop();
            };
        terminal.signals().onStop(stop);
        Report report = scan.finish();
        progress.erase();
        Threads.Task deliver = () -> output.deliver(report, terminal);
        AtomicBoolean saveStopped = new AtomicBoolean();
        terminal.runAll(
            List.of(
                deliver,
                () -> saveStopped.set(save != null && !saveUnlessStopped(scan, save, progress))));
        int code = saveStopped.get() ? ExitCode.STOPPED : output.exitCode(report, terminal);
        return code == ExitCode.STOPPED ? terminal.signals().exitCodeOr(code) : code;
      }
    }
  }

  private static boolean saveUnlessStopped(Session scan, Path file, ProgressBar progress)
      throws IOException {
    try {
      scan.withIndex().save(file);
      return true;
    } catch (ForeignFileException appeared) {
      throw Replacement.savedBeside(file, scan.withIndex().saveBeside(file));
    } catch (InterruptedIOException e) {
      progress.onWarning(Failures.reason(e));
      return false;
    }
  }

  private int dryRun(ScanConfig settings, ProgressBar progress) throws IOException {
    List<ReportOutput> outputs = output.outputs();
    ReportFormat format = outputs.isEmpty() ? ReportFormat.TEXT : outputs.get(0).format();
    boolean json = format == ReportFormat.JSON;
    if (save != null
        || timeLimit != null
        || !output.files.isEmpty()
        || !json && format != ReportFormat.TEXT) {
      progress.onWarning(
          "A dry run only prints text or JSON. It writes no file, and has no time limit.");
    }
    if (input.openArchives) {
      progress.onWarning("A dry run opens no archive, and counts each at its own size.");
    }
    DryRun estimate = Session.dryRun(settings, progress);
    terminal.print(
        json ? DryRunReport.json(estimate) : DryRunReport.text(estimate, checkpoint != null));
    if (output.failIfEmpty && estimate.bytes() == 0 && estimate.streams() == 0) {
      progress.onWarning("There is nothing to read.");
      return ExitCode.FAILED;
    }
    return estimate.errorCount() == 0 ? ExitCode.COMPLETE : ExitCode.READ_ERRORS;
  }

  /** The name is tested first, since a look inside would change the access time of data. */
  private static boolean isSavedScan(Path path) throws IOException {
    AtomicBoolean saved = new AtomicBoolean();
    if (path.toString().endsWith(".dds")) {
      Threads.runUnlessHung("path-check", () -> saved.set(SavedScanWriter.hasWritten(path)));
    }
    return saved.get();
  }

  private ScanConfig settings() throws IOException {
    ScanOptions settings = new ScanOptions();
    input.paths.forEach(figures::checkNotAStrayValue);
    figures.applyTo(settings);
    input.applyTo(settings);
    resources.applyTo(settings);
    Values.apply("--label", label, settings::label);
    Values.apply("--time-limit", timeLimit, typed -> settings.timeLimit(Values.duration(typed)));
    Values.apply(
        "--checkpoint-interval",
        checkpointInterval,
        typed -> settings.checkpointInterval(Values.duration(typed)));
    settings.checkpoint = checkpoint;
    settings.retryErrors = retryErrors;
    require(
        checkpoint != null || checkpointInterval == null,
        "--checkpoint-interval has no effect alone; add --checkpoint DIR");
    List<Path> inUse = new ArrayList<>(input.paths);
    inUse.addAll(input.pathLists);
    if (save != null) {
      figures.checkSavable();
      ReportOutput.checkFile(save, SavedScanWriter.KIND, inUse);
      inUse.add(save);
      settings.outputFiles.add(save);
    }
    settings.outputFiles.addAll(output.check(inUse, terminal));
    return settings.build();
  }

  /** The options that say what a scan reads, and how gently. */
  static final class InputOptions {
    @Parameters(
        paramLabel = "PATH",
        preprocessor = RefuseNonPaths.class,
        description = "A directory, file, block device or named pipe, or - for standard input.")
    List<Path> paths = new ArrayList<>();

    @Option(
        names = "--files-from",
        paramLabel = "FILE",
        description = "Also scan the paths listed here, in lines or separated by NUL.")
    List<Path> pathLists = new ArrayList<>();

    @Mixin final FilterOptions filter = new FilterOptions();

    @Option(
        names = {"-x", "--one-file-system"},
        description = "Do not cross into other mounts.")
    boolean oneFileSystem;

    @Option(
        names = "--images",
        paramLabel = "auto|raw",
        description =
            "Read qcow2, VMDK, VHD, VHDX, VDI and OVA as the guest sees them, or as plain files. Default: auto.")
    @Nullable String images;

    @Option(
        names = "--allow-outside-images",
        description = "Follow an image's references beyond its folder and the scanned paths.")
    boolean allowOutsideImages;

    @Option(
        names = "--count-bases",
        description = "Count the base of linked clones as a disk too, not only through them.")
    boolean countBases;

    @Option(
        names = "--skip-free-space",
        description = "Count the free space and swap of disks as empty, as after a trim.")
    boolean skipFreeSpace;

    @Option(
        names = "--align-partitions",
        description = "Cut each partition and logical volume from its own start.")
    boolean alignPartitions;

    @Option(
        names = "--open-archives",
        description = "Count tar and zip archives as the files that they hold.")
    boolean openArchives;

    @Option(
        names = "--read-holes",
        description = "Read holes in sparse files instead of skipping them.")
    boolean readHoles;

    @Option(names = "--direct", description = "Read past the page cache, leaving it as it is.")
    boolean direct;

    @Option(
        names = "--rate",
        paramLabel = "SIZE",
        description = "Read at most this much a second, such as 200m.")
    @Nullable String rate;

    @Option(
        names = "--readers",
        paramLabel = "N",
        description =
            "Reads in flight on each device; 1 reads a spinning disk in sequence. Default: 8.")
    @Nullable String readers;

    /** Refuses an empty path, which picocli would only call "unmatched", and a URL. */
    static final class RefuseNonPaths implements IParameterPreprocessor {
      @Override
      public boolean preprocess(
          Stack<String> args, CommandSpec command, ArgSpec path, Map<String, Object> info) {
        if (args.peek().isEmpty()) {
          throw new ParameterException(command.commandLine(), RawArguments.EMPTY_PATH);
        }
        if (args.peek().matches("(?s)[a-zA-Z][a-zA-Z0-9+.-]+://.*")
            && !new File(args.peek()).exists()) {
          String remedy =
              " is a URL, and scan reads only local paths. Mount it, pipe it to 'scan -', or use the Spark job for HDFS and object stores.";
          throw new ParameterException(command.commandLine(), args.peek() + remedy);
        }
        return false;
      }
    }

    void applyTo(ScanOptions settings) {
      require(
          !paths.isEmpty() || !pathLists.isEmpty(),
          "nothing to scan; name a path, as in: dedupscan scan /data");
      settings.paths.addAll(paths);
      settings.pathLists.addAll(pathLists);
      settings.oneFileSystem = oneFileSystem;
      settings.allowOutsideImages = allowOutsideImages;
      settings.countBases = countBases;
      settings.skipFreeSpace = skipFreeSpace;
      settings.alignPartitions = alignPartitions;
      settings.openArchives = openArchives;
      settings.readHoles = readHoles;
      settings.direct = direct;
      filter.applyTo(settings);
      Images mode =
          Values.read(
              "--images", images, typed -> Values.choice(typed, Images.values()), Images.AUTO);
      settings.decodeImages = mode == Images.AUTO;
      Values.apply("--rate", rate, typed -> settings.rate(Values.rate(typed)));
      Values.apply("--readers", readers, typed -> settings.readers(Values.count(typed)));
    }
  }
}
