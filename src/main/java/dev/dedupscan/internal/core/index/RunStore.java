package dev.dedupscan.internal.core.index;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.FileOpener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The runs that an index has on disk. Thread-safe, with a lock for each shard.
 *
 * <p>A shard's runs form tiers, one file each. When a tier holds enough runs they are merged into
 * one run of the next, and its file is retired. So memory and open files grow with the logarithm of
 * the data, and each entry is rewritten only that often.
 */
public final class RunStore {
  private final List<EntryShape> shapes;
  private final Directory home;
  private final FileOpener disk;
  private final int fanIn;
  private final RunBuffers buffers;
  private final Tiers[] tiers;
  private final AtomicLong writtenBytes = new AtomicLong();
  private final AtomicLong merges = new AtomicLong();

  /** Makes an empty store, whose merges read at most {@code fanIn} runs at once. */
  public RunStore(
      List<EntryShape> shapes, Directory home, FileOpener disk, int fanIn, int bufferBytes) {
    this.shapes = shapes;
    this.home = home;
    this.disk = disk;
    this.fanIn = fanIn;
    this.buffers = new RunBuffers(bufferBytes, shapes);
    this.tiers = new Tiers[shapes.size() * EntryShape.SHARDS];
    Arrays.setAll(tiers, shard -> new Tiers());
  }

  public List<EntryShape> shapes() {
    return shapes;
  }

  public RunBuffers buffers() {
    return buffers;
  }

  /** The bytes that {@link #append} has been given, not counting later merges. */
  public long writtenBytes() {
    return writtenBytes.get();
  }

  /** How many merges have written their result back to disk. */
  public long merges() {
    return merges.get();
  }

  /** Drains a cursor into a new run, and closes it. */
  public void append(int stream, int shard, EntryCursor entries) throws IOException {
    Tiers own = tiers(stream, shard);
    synchronized (own) {
      writtenBytes.addAndGet(write(own, 0, entries));
      mergeTiers(stream, own, fanIn);
    }
  }

  /** Merges a shard's tiers somewhat before {@link #append} would have to. */
  public void mergeFullTiers(int stream, int shard) throws IOException {
    Tiers own = tiers(stream, shard);
    synchronized (own) {
      // Shards fill in step, so differing limits keep them from all merging at once.
      mergeTiers(stream, own, fanIn - fanIn / 8 - shard * fanIn / (3 * EntryShape.SHARDS));
    }
  }

  @GuardedBy("own")
  private void mergeTiers(int stream, Tiers own, int limit) throws IOException {
    for (int tier = 0; tier < own.files.size(); tier++) {
      if (own.runs(tier) >= Math.max(2, limit)) {
        mergeUp(stream, own, tier);
      }
    }
  }

  /** Opens a cursor on each of a shard's runs, after merging them down to {@code fanIn}. */
  public List<EntryCursor> open(int stream, int shard) throws IOException {
    Tiers own = tiers(stream, shard);
    synchronized (own) {
      for (int tier = 0; own.totalRuns() > fanIn; tier++) {
        mergeUp(stream, own, tier);
      }
      List<EntryCursor> cursors = new ArrayList<>();
      for (RunFile file : own.files) {
        cursors.addAll(file == null ? List.of() : cursors(stream, file));
      }
      return cursors;
    }
  }

  /** A shard's files by tier, with null for an empty tier. */
  public List<@Nullable RunFile> files(int stream, int shard) {
    Tiers own = tiers(stream, shard);
    synchronized (own) {
      return new ArrayList<>(own.files);
    }
  }

  /** Adopts a file that {@link #files} listed in an earlier run. */
  public void restore(int stream, int shard, int tier, RunFile file) {
    Tiers own = tiers(stream, shard);
    synchronized (own) {
      while (own.files.size() <= tier) {
        own.files.add(null);
      }
      own.files.set(tier, file);
    }
  }

  @GuardedBy("own")
  private void mergeUp(int stream, Tiers own, int tier) throws IOException {
    RunFile file = own.files.get(tier);
    if (file != null) {
      write(own, tier + 1, MergeCursor.of(cursors(stream, file), shapes.get(stream).codecs()));
      own.files.set(tier, null);
      home.retire(file.path());
      merges.incrementAndGet();
    }
  }

  @GuardedBy("own")
  private long write(Tiers own, int tier, EntryCursor entries) throws IOException {
    if (tier == own.files.size()) {
      own.files.add(null);
    }
    RunFile file = own.files.get(tier);
    if (file == null) {
      file = new RunFile(home.newFile(), List.of());
    }
    try (entries;
        LazyFile output = new LazyFile(disk, file.path())) {
      SortedRun run = RunWriter.write(entries, output, file.end(), buffers);
      if (run.entries() > 0) {
        own.files.set(tier, file.with(run));
      }
      return run.bytes();
    }
  }

  private List<EntryCursor> cursors(int stream, RunFile file) {
    LazyFile source = new LazyFile(disk, file.path());
    return file.runs().stream()
        .map(run -> source.reader(run, shapes.get(stream), buffers))
        .toList();
  }

  private Tiers tiers(int stream, int shard) {
    return tiers[stream * EntryShape.SHARDS + shard];
  }

  private static final class Tiers {
    @GuardedBy("this")
    final List<@Nullable RunFile> files = new ArrayList<>(0);

    @GuardedBy("this")
    int runs(int tier) {
      RunFile file = files.get(tier);
      return file == null ? 0 : file.runs().size();
    }

    @GuardedBy("this")
    int totalRuns() {
      int total = 0;
      for (int tier = 0; tier < files.size(); tier++) {
        total += runs(tier);
      }
      return total;
    }
  }

  /** A file that holds runs of one shard, end to end. Runs are only ever added to it. */
  public record RunFile(Path path, List<SortedRun> runs) {

    public long end() {
      return runs.isEmpty() ? 0 : runs.get(runs.size() - 1).end();
    }

    RunFile with(SortedRun run) {
      return new RunFile(path, Stream.concat(runs.stream(), Stream.of(run)).toList());
    }
  }

  /** Where run files are kept. Thread-safe. */
  public interface Directory {
    /** A path that no file has had before. */
    Path newFile() throws IOException;

    /** Takes back a file whose runs have been merged into another. */
    void retire(Path file) throws IOException;
  }
}
