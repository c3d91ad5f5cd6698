package dev.dedupscan.internal.cli;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.ScanSettings.Images;
import dev.dedupscan.internal.settings.ScanOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** The options that say what a scan reads, and how gently. */
final class InputOptions {
  @Parameters(
      paramLabel = "PATH",
      preprocessor = RefuseEmpty.class,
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
          "Read qcow2, VMDK, VHD and VHDX as the guest sees them, or as plain files. Default: auto.")
  @Nullable String images;

  @Option(
      names = "--allow-outside-images",
      description = "Follow an image's references beyond its folder and the scanned paths.")
  boolean allowOutsideImages;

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
      description = "Reads in flight; 1 reads a spinning disk in sequence. Default: 8.")
  @Nullable String readers;

  /** Refuses an empty path by name, which picocli would only call "unmatched". */
  static final class RefuseEmpty implements IParameterPreprocessor {
    @Override
    public boolean preprocess(
        Stack<String> args, CommandSpec command, ArgSpec path, Map<String, Object> info) {
      if (args.peek().isEmpty()) {
        throw new ParameterException(command.commandLine(), RawArguments.EMPTY_PATH);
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
