package dev.dedupscan;

import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Digest;
import dev.dedupscan.internal.checkpoint.Checkpoint;
import dev.dedupscan.internal.content.ReadOptions;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.model.Precision;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.internal.targets.Targets;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.VolumeMode;
import dev.dedupscan.internal.walk.WalkOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What to scan and how. Immutable, and checked when built. Each setting mirrors the command-line
 * option of the same name.
 */
public final class ScanSettings {
  private final ScanConfig config;
  private final boolean spotCheck;

  private ScanSettings(ScanConfig config, boolean spotCheck) {
    this.config = config;
    this.spotCheck = spotCheck;
  }

  /** Starts from the defaults: no path, blocks of 4 KiB, LZ4, SHA-1 and exact figures. */
  public static Builder builder() {
    return new Builder();
  }

  ScanConfig config() {
    return config;
  }

  boolean isSpotCheck() {
    return spotCheck;
  }

  /** What counts as a volume, for figures per volume. Each sink's name is a volume too. */
  public enum Volumes {
    /** No figures per volume. */
    NONE,
    /** Each path given. */
    ARGUMENTS,
    /** Each entry directly inside a path given. */
    CHILDREN,
    /** Each file. */
    FILES
  }

  /** How disk images are read. */
  public enum Images {
    /** qcow2, VMDK, VHD and VHDX files are read as their guests see them. */
    AUTO,
    /** Every file is read as its own bytes. */
    RAW
  }

  /**
   * Collects settings. Methods that take several values add to those given before. A wrong value
   * throws {@link IllegalArgumentException} at once, a wrong combination in {@link #build}. Not
   * thread-safe.
   */
  public static final class Builder {
    private final List<Path> paths = new ArrayList<>();
    private final List<Path> pathLists = new ArrayList<>();
    private final List<Path> ownFiles = new ArrayList<>();
    private final List<Path> spillDirectories = new ArrayList<>();
    private final List<String> excludes = new ArrayList<>();
    private final List<Integer> blockSizes = new ArrayList<>();
    private final List<String> codecs = new ArrayList<>();
    private final List<Target> targets = new ArrayList<>();
    private Volumes volumes = Volumes.NONE;
    private Images images = Images.AUTO;
    private @Nullable Digest digest;
    private long compressSample;
    private long indexSample = 1;
    private boolean fast;
    private boolean spotCheck;
    private int threads = Budget.defaultThreads();
    private int readers = Budget.DEFAULT_READERS;
    private @Nullable Long memory;
    private long rate;
    private long minSize;
    private boolean direct;
    private boolean readHoles;
    private boolean oneFileSystem;
    private boolean skipNothing;
    private boolean allowOutsideImages;
    private @Nullable Path checkpoint;
    private Duration checkpointInterval = ScanConfig.Schedule.UNBROKEN.interval();
    private @Nullable Duration timeLimit;
    private @Nullable String label;

    private Builder() {}

    /** Adds directories, files, block devices or named pipes; {@code -} is standard input. */
    public Builder paths(Path... more) {
      paths.addAll(List.of(more));
      return this;
    }

    /** Adds files that list more paths, in lines or separated by NUL. */
    public Builder filesFrom(Path... lists) {
      pathLists.addAll(List.of(lists));
      return this;
    }

    /** Leaves out what matches these globs. */
    public Builder exclude(String... globs) {
      excludes.addAll(List.of(globs));
      return this;
    }

    /** Leaves out files that the caller will write, such as the report. They need not exist. */
    public Builder outputFiles(Path... files) {
      ownFiles.addAll(List.of(files));
      return this;
    }

    /** Leaves out files smaller than this. */
    public Builder minSize(long bytes) {
      require(bytes >= 0, "the minimum size cannot be negative");
      minSize = bytes;
      return this;
    }

    /** Whether to stay on the file system of each path given. */
    public Builder oneFileSystem(boolean stay) {
      oneFileSystem = stay;
      return this;
    }

    /** Whether to enter pseudo file systems and snapshot directories too. */
    public Builder skipNothing(boolean enter) {
      skipNothing = enter;
      return this;
    }

    /** Sets how disk images are read. */
    public Builder images(Images mode) {
      images = Objects.requireNonNull(mode);
      return this;
    }

    /** Whether an image may refer to files outside its folder and the scanned paths. */
    public Builder allowOutsideImages(boolean allow) {
      allowOutsideImages = allow;
      return this;
    }

    /** Adds block sizes, each from 512 bytes to 16 MiB. */
    public Builder blockSizes(long... bytes) {
      for (long size : bytes) {
        blockSizes.add(Cut.checkBlockSize(size));
      }
      return this;
    }

    /** Adds codecs, such as {@code lz4} or {@code zstd:3}. */
    public Builder codecs(String... names) {
      for (String name : names) {
        Codecs.parse(name);
        codecs.add(name);
      }
      return this;
    }

    /**
     * Adds storage targets, such as {@code zfs:dedup=on} or the path of a definition file. With
     * targets and no block size or codec, only what the targets need is computed.
     */
    public Builder targets(String... names) {
      for (String name : names) {
        targets.add(Targets.parse(name));
      }
      return this;
    }

    /** Asks for figures per volume, which only an exact scan can give. */
    public Builder volumes(Volumes mode) {
      volumes = Objects.requireNonNull(mode);
      return this;
    }

    /** Sets the hash: {@code sha1}, {@code sha256} or {@code xxh3}. */
    public Builder hash(String name) {
      digest = Digest.parse(name);
      return this;
    }

    /** Compresses only one distinct block in {@code n}. Dedup figures stay exact. */
    public Builder compressSample(long n) {
      compressSample = new Sampling(n, 1).compress();
      return this;
    }

    /** Indexes only one distinct block in {@code n}. */
    public Builder indexSample(long n) {
      indexSample = new Sampling(1, n).index();
      return this;
    }

    /** Whether XXH3 and a compression sample of one in 32 are the defaults. */
    public Builder fast(boolean estimate) {
      fast = estimate;
      return this;
    }

    /**
     * Whether to read only a random sample of blocks, for an estimate of empty space and
     * compression alone. Such a scan gives no dedup figure, takes no pipe or sink, and cannot be
     * saved.
     */
    public Builder spotCheck(boolean sample) {
      spotCheck = sample;
      return this;
    }

    /** Sets the most threads that hash and compress; by default, one for each core. */
    public Builder threads(int count) {
      threads = Budget.checkThreads("threads", count);
      return this;
    }

    /** Sets the most reads in flight; by default 8. One reader suits a spinning disk. */
    public Builder readers(int count) {
      readers = Budget.checkThreads("readers", count);
      return this;
    }

    /** Sets the budget for index, buffers and merging; by default a quarter of the machine's. */
    public Builder memory(long bytes) {
      memory = bytes;
      return this;
    }

    /** Adds directories over which the index spills; by default, one on a real disk is found. */
    public Builder spillDirectories(Path... directories) {
      spillDirectories.addAll(List.of(directories));
      return this;
    }

    /** Caps all reading, in bytes a second. */
    public Builder rate(long bytesPerSecond) {
      require(
          bytesPerSecond >= 4 * Sizes.KIB,
          "the rate is in bytes a second and starts at 4k; for 100 MiB a second, write 100m");
      rate = bytesPerSecond;
      return this;
    }

    /** Whether to read past the page cache. */
    public Builder direct(boolean bypass) {
      direct = bypass;
      return this;
    }

    /** Whether to read holes like data. */
    public Builder readHoles(boolean read) {
      readHoles = read;
      return this;
    }

    /** Keeps a checkpoint in this directory, and resumes from one that is there. */
    public Builder checkpoint(Path directory) {
      checkpoint = Objects.requireNonNull(directory);
      return this;
    }

    /** Sets the time between checkpoints; by default a minute. */
    public Builder checkpointInterval(Duration interval) {
      require(interval.toMillis() > 0, "the checkpoint interval must be more than 0");
      checkpointInterval = interval;
      return this;
    }

    /** Stops the scan after this long. */
    public Builder timeLimit(Duration limit) {
      require(limit.toMillis() > 0, "the time limit must be more than 0");
      timeLimit = limit;
      return this;
    }

    /** Names the scan in reports and merges; by default it has the host's name. */
    public Builder label(String name) {
      require(!name.isBlank(), "the label cannot be blank");
      label = name.strip();
      return this;
    }

    /** Checks the settings together. Paths are looked at only when the scan starts. */
    public ScanSettings build() {
      if (spotCheck) {
        checkSpotCheck();
      }
      Request request = Request.of(blockSizes, codecs, targets);
      ScanPlan plan =
          new Precision(fast, digest, compressSample, indexSample)
              .plan(request.cuts(), volumes != Volumes.NONE);
      List<Path> own = new ArrayList<>(ownFiles);
      if (checkpoint != null) {
        own.add(Checkpoint.directoryIn(checkpoint));
      }
      WalkOptions walk =
          new WalkOptions(
              paths,
              pathLists,
              excludes,
              oneFileSystem,
              minSize,
              skipNothing,
              VolumeMode.valueOf(volumes.name()),
              file -> true,
              own);
      return new ScanSettings(
          new ScanConfig(
              request,
              plan,
              new ScanConfig.Inputs(
                  walk,
                  new ReadOptions(direct, rate, readHoles),
                  images == Images.AUTO,
                  allowOutsideImages),
              Budget.divide(plan, memory == null ? Budget.defaultBytes() : memory, threads, readers)
                  .pacedTo(plan, rate),
              List.copyOf(spillDirectories),
              new ScanConfig.Schedule(checkpoint, checkpointInterval, timeLimit),
              label,
              FileOpener.REAL),
          spotCheck);
    }

    private void checkSpotCheck() {
      require(
          !fast && compressSample <= 1 && indexSample == 1,
          "a spot check draws its own sample; drop --spot-check, or --fast and the sample options");
      require(
          volumes == Volumes.NONE,
          "figures per volume need an exact scan; drop --volumes or --spot-check");
      require(
          checkpoint == null,
          "a spot check has no index to resume; drop --checkpoint or --spot-check");
    }

    private static void require(boolean condition, String otherwise) {
      if (!condition) {
        throw new InvalidSettingException(otherwise);
      }
    }
  }
}
