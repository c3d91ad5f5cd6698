package dev.dedupscan;

import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.source.walk.VolumeMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** What to scan and how. Immutable. Each setting mirrors the command-line option of its name. */
public final class ScanSettings {
  private final ScanConfig config;

  private ScanSettings(ScanConfig config) {
    this.config = config;
  }

  /** Starts from the defaults: no path, blocks of 4 KiB, LZ4, SHA-1 and exact figures. */
  public static Builder builder() {
    return new Builder();
  }

  ScanConfig config() {
    return config;
  }

  /**
   * What counts as a volume, for figures per volume. A sink counts as a file that is named by
   * itself.
   */
  public enum Volumes {
    /** No figures per volume. */
    NONE,
    /** Each path given. */
    ARGUMENTS,
    /** Each entry directly inside a path given. */
    CHILDREN,
    /** Each file. */
    FILES,
    /** The files with one extension, whatever its letter case. */
    TYPES,
    /** The files that were last modified within one span of time before the scan began. */
    AGE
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
    private final ScanOptions options = new ScanOptions();

    private Builder() {}

    /** Adds directories, files, block devices or named pipes; {@code -} is standard input. */
    public Builder paths(Path... more) {
      options.paths.addAll(List.of(more));
      return this;
    }

    /** Adds files that list more paths, in lines or separated by NUL. */
    public Builder filesFrom(Path... lists) {
      options.pathLists.addAll(List.of(lists));
      return this;
    }

    /** Leaves out what matches these globs. */
    public Builder exclude(String... globs) {
      options.excludes.addAll(List.of(globs));
      return this;
    }

    /** Leaves out files that the caller will write, such as the report. They need not exist. */
    public Builder outputFiles(Path... files) {
      options.outputFiles.addAll(List.of(files));
      return this;
    }

    /** Leaves out files smaller than this. */
    public Builder minSize(long bytes) {
      options.minSize(bytes);
      return this;
    }

    /** Whether to stay on the file system of each path given. */
    public Builder oneFileSystem(boolean stay) {
      options.oneFileSystem = stay;
      return this;
    }

    /** Whether to enter pseudo file systems and snapshot directories too. */
    public Builder skipNothing(boolean enter) {
      options.skipNothing = enter;
      return this;
    }

    /** Sets how disk images are read. */
    public Builder images(Images mode) {
      options.decodeImages = Objects.requireNonNull(mode) == Images.AUTO;
      return this;
    }

    /** Whether an image may refer to files outside its folder and the scanned paths. */
    public Builder allowOutsideImages(boolean allow) {
      options.allowOutsideImages = allow;
      return this;
    }

    /** Whether the base of linked clones counts as a disk too, and not only through them. */
    public Builder countBases(boolean count) {
      options.countBases = count;
      return this;
    }

    /** Whether the free space and swap of disks count as holes, and are not read. */
    public Builder skipFreeSpace(boolean skip) {
      options.skipFreeSpace = skip;
      return this;
    }

    /** Whether each partition and logical volume of a disk is cut from its own start. */
    public Builder alignPartitions(boolean align) {
      options.alignPartitions = align;
      return this;
    }

    /**
     * Whether tar and zip archives count as the files that they hold. Such a scan cannot resume.
     */
    public Builder openArchives(boolean open) {
      options.openArchives = open;
      return this;
    }

    /** Adds block sizes, each from 512 bytes to 16 MiB. */
    public Builder blockSizes(long... bytes) {
      Arrays.stream(bytes).forEach(options::addBlockSize);
      return this;
    }

    /** Adds codecs, such as {@code lz4} or {@code zstd:3}. */
    public Builder codecs(String... names) {
      List.of(names).forEach(options::addCodec);
      return this;
    }

    /**
     * Adds storage targets, such as {@code zfs:dedup=on} or the path of a definition file. Values
     * joined by slashes, as in {@code zfs:recordsize=16k/128k}, give a target for each combination.
     * With targets and no block size or codec, only what the targets need is computed.
     */
    public Builder targets(String... names) {
      List.of(names).forEach(options::addTarget);
      return this;
    }

    /** Asks for figures per volume, which only an exact scan can give. */
    public Builder volumes(Volumes mode) {
      options.volumes(VolumeMode.valueOf(mode.name()));
      return this;
    }

    /**
     * Asks for figures for each entry so many levels below a path given, and for each file above
     * those. A depth of 1 is {@link Volumes#CHILDREN}, and the most is 100.
     */
    public Builder volumesAtDepth(int depth) {
      options.volumesAtDepth(depth);
      return this;
    }

    /** Sets the hash: {@code sha1}, {@code sha256} or {@code xxh3}. */
    public Builder hash(String name) {
      options.hash(name);
      return this;
    }

    /** Compresses only one distinct block in {@code n}. Dedup figures stay exact. */
    public Builder compressSample(long n) {
      options.compressSample(n);
      return this;
    }

    /** Indexes only one distinct block in {@code n}. */
    public Builder indexSample(long n) {
      options.indexSample(n);
      return this;
    }

    /** Whether XXH3 and a compression sample of one in 32 are the defaults. */
    public Builder fast(boolean estimate) {
      options.fast = estimate;
      return this;
    }

    /**
     * Whether to read only a random sample of blocks, for an estimate of empty space and
     * compression alone. Such a scan gives no dedup figure, takes no pipe or sink, and cannot be
     * saved.
     */
    public Builder spotCheck(boolean sample) {
      options.spotCheck = sample;
      return this;
    }

    /** Sets the most threads that hash and compress; by default, one for each core. */
    public Builder threads(int count) {
      options.threads(count);
      return this;
    }

    /**
     * Sets the most reads in flight on each device; by default 8. One reader suits a spinning disk.
     */
    public Builder readers(int count) {
      options.readers(count);
      return this;
    }

    /** Sets the budget for index, buffers and merging; by default a quarter of the machine's. */
    public Builder memory(long bytes) {
      options.memory = bytes;
      return this;
    }

    /** Adds directories over which the index spills; by default, one on a real disk is found. */
    public Builder spillDirectories(Path... directories) {
      options.spillDirectories.addAll(List.of(directories));
      return this;
    }

    /** Caps all reading, in bytes a second. */
    public Builder rate(long bytesPerSecond) {
      options.rate(bytesPerSecond);
      return this;
    }

    /** Whether to read past the page cache. */
    public Builder direct(boolean bypass) {
      options.direct = bypass;
      return this;
    }

    /** Whether to read holes like data. */
    public Builder readHoles(boolean read) {
      options.readHoles = read;
      return this;
    }

    /** Keeps a checkpoint in this directory, and resumes from one that is there. */
    public Builder checkpoint(Path directory) {
      options.checkpoint = Objects.requireNonNull(directory);
      return this;
    }

    /**
     * Whether to read again what earlier runs of the checkpoint lost to errors. Without it, a scan
     * that ended with errors is followed by a new one.
     */
    public Builder retryErrors(boolean retry) {
      options.retryErrors = retry;
      return this;
    }

    /** Sets the time between checkpoints; by default a minute. */
    public Builder checkpointInterval(Duration interval) {
      options.checkpointInterval(interval);
      return this;
    }

    /** Stops the scan after this long. */
    public Builder timeLimit(Duration limit) {
      options.timeLimit(limit);
      return this;
    }

    /** Names the scan in reports and merges; by default it has the host's name. */
    public Builder label(String name) {
      options.label(name);
      return this;
    }

    /** Checks the settings together. Paths are looked at only when the scan starts. */
    public ScanSettings build() {
      return new ScanSettings(options.build());
    }
  }
}
