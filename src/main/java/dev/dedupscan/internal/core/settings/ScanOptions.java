package dev.dedupscan.internal.core.settings;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.TemporaryNames;
import dev.dedupscan.internal.figures.targets.Sweep;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.internal.run.engine.Budget;
import dev.dedupscan.internal.source.container.InputSettings;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.SystemFiles;
import dev.dedupscan.internal.source.walk.VolumeMode;
import dev.dedupscan.internal.source.walk.WalkOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The options of a scan, with their defaults. The library, the command line, CompScan's form and
 * the Spark job each fill one in, and {@link #build} is the only place where they are put together.
 *
 * <p>An option that takes any value is a public field. One that may be wrong has a method, which
 * refuses it at once.
 */
public final class ScanOptions {
  private static final long FAST_SAMPLE = 32;
  private static final int MAX_VOLUME_DEPTH = 100;

  public final List<Path> paths = new ArrayList<>();
  public final List<Path> pathLists = new ArrayList<>();
  public final List<Path> outputFiles = new ArrayList<>();
  public final List<Path> spillDirectories = new ArrayList<>();
  public final List<String> excludes = new ArrayList<>();
  public VolumeMode volumes = VolumeMode.NONE;
  public boolean fast;
  public boolean spotCheck;
  public boolean direct;
  public boolean readHoles;
  public boolean oneFileSystem;
  public boolean skipNothing;
  public boolean decodeImages = true;
  public boolean allowOutsideImages;
  public boolean countBases;
  public boolean skipFreeSpace;
  public boolean alignPartitions;
  public boolean openArchives;
  public boolean retryErrors;
  public long bytesPerSecond;
  public @Nullable Long memory;
  public @Nullable Path checkpoint;
  public @Nullable Predicate<Path> fileFilter;
  public Function<Findings, SystemFiles> storage = FileSystemAccess::bestSystem;

  /** What to record, for a caller that folds the entries itself. Null for what the report needs. */
  public @Nullable List<Cut> cuts;

  private final List<Integer> blockSizes = new ArrayList<>();
  private final List<String> codecs = new ArrayList<>();
  private final List<Target> targets = new ArrayList<>();
  private @Nullable Digest digest;
  private @Nullable Long compressSample;
  private long indexSample = 1;
  private long minSize;
  private int volumeDepth = 1;
  private int threads = Budget.defaultThreads();
  private int readers = Budget.DEFAULT_READERS;
  private Duration checkpointInterval = Duration.ofSeconds(60);
  private @Nullable Duration timeLimit;
  private @Nullable String label;

  public void addBlockSize(long bytes) {
    blockSizes.add(Cut.checkBlockSize(bytes));
  }

  public void addCodec(String name) {
    Codecs.parse(name);
    codecs.add(name);
  }

  public void addTarget(String name) {
    targets.addAll(Sweep.parse(name));
  }

  /** Makes a volume of each entry so far below an argument. */
  public void volumesAtDepth(int depth) {
    require(
        depth >= 0 && depth <= MAX_VOLUME_DEPTH,
        "the depth of volumes is from 0 to %s, not %s",
        MAX_VOLUME_DEPTH,
        depth);
    volumes = depth == 0 ? VolumeMode.ARGUMENTS : VolumeMode.CHILDREN;
    volumeDepth = Math.max(1, depth);
  }

  public int volumeDepth() {
    return volumeDepth;
  }

  public void volumes(VolumeMode mode) {
    volumes = mode;
    volumeDepth = 1;
  }

  public void hash(String name) {
    digest = Digest.parse(name);
  }

  public void compressSample(long oneIn) {
    compressSample = new Sampling(oneIn, 1).compress();
  }

  public void indexSample(long oneIn) {
    indexSample = new Sampling(1, oneIn).index();
  }

  public void minSize(long bytes) {
    require(bytes >= 0, "the minimum size cannot be negative");
    minSize = bytes;
  }

  public void threads(int count) {
    threads = Budget.checkThreads("threads", count);
  }

  public void readers(int count) {
    readers = Budget.checkThreads("readers", count);
  }

  /** Sets {@link #bytesPerSecond}, and refuses a rate so low that its unit was surely forgotten. */
  public void rate(long bytes) {
    require(
        bytes >= 4 * Sizes.KIB,
        "the rate is in bytes a second and starts at 4k; for 100 MiB a second, write 100m");
    bytesPerSecond = bytes;
  }

  public void checkpointInterval(Duration interval) {
    require(interval.toMillis() > 0, "the checkpoint interval must be more than 0");
    checkpointInterval = interval;
  }

  public void timeLimit(Duration limit) {
    require(limit.toMillis() > 0, "the time limit must be more than 0");
    timeLimit = limit;
  }

  public void label(String name) {
    require(!name.isBlank(), "the label cannot be blank");
    label = name.strip();
  }

  /** Checks the options that decide the figures, and returns what a scan must record for them. */
  public ScanPlan plan() {
    long compress = compressSample != null ? compressSample : fast ? FAST_SAMPLE : 1;
    if (spotCheck) {
      require(
          !fast && compress == 1 && indexSample == 1,
          "a spot check draws its own sample; drop --spot-check, or --fast and the sample options");
      require(
          volumes == VolumeMode.NONE,
          "figures per volume need an exact scan; drop --volumes or --spot-check");
      require(
          checkpoint == null,
          "a spot check has no index to resume; drop --checkpoint or --spot-check");
    }
    return new ScanPlan(
        cuts != null ? cuts : Request.of(blockSizes, codecs, targets).cuts(),
        digest != null ? digest : fast ? Digest.XXH3 : Digest.SHA1,
        new Sampling(compress, indexSample),
        volumes != VolumeMode.NONE);
  }

  /** Checks all options together. Paths are looked at only when the scan starts. */
  public ScanConfig build() {
    ScanPlan plan = plan();
    require(
        checkpoint != null || !retryErrors,
        "--retry-errors needs the checkpoint of the scan that had them; add --checkpoint DIR");
    require(
        decodeImages || !countBases,
        "--images raw counts every file by itself; drop it or --count-bases");
    require(
        !openArchives || checkpoint == null,
        "an archive can be read only from its start, so it cannot resume; drop --checkpoint or --open-archives");
    require(
        !openArchives || !spotCheck,
        "a spot check jumps about in its input, which an archive does not allow; use --fast, or drop --open-archives");
    InputSettings.Inside inside =
        new InputSettings.Inside(skipFreeSpace, alignPartitions, openArchives);
    FileSystemAccess.Options read = new FileSystemAccess.Options(direct, bytesPerSecond, readHoles);
    long bytes = memory == null ? Budget.defaultBytes() : memory;
    return new ScanConfig(
        Request.of(blockSizes, codecs, targets),
        plan,
        spotCheck,
        new InputSettings(
            walk(), read, decodeImages, allowOutsideImages, countBases, inside, storage),
        Budget.divide(plan, bytes, threads, readers).pacedTo(plan, bytesPerSecond),
        List.copyOf(spillDirectories),
        new ScanConfig.Schedule(checkpoint, retryErrors, checkpointInterval, timeLimit),
        label,
        FileOpener.REAL);
  }

  private WalkOptions walk() {
    List<Path> own = new ArrayList<>(outputFiles);
    if (checkpoint != null) {
      own.add(TemporaryNames.checkpointIn(checkpoint));
    }
    return new WalkOptions(
        paths,
        pathLists,
        excludes,
        oneFileSystem,
        minSize,
        skipNothing,
        volumes,
        volumeDepth,
        fileFilter,
        own);
  }
}
