package dev.dedupscan.internal.saved;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.index.MergeCursor;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.RunStore.Directory;
import dev.dedupscan.internal.model.ProgressCounter;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.RefusedFileException;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Saved scans read as one, in memory and open files that do not grow with their entries. */
public final class MergedScans implements EntrySource {
  private final List<SavedScanFile> scans = new ArrayList<>();
  private final List<Integer> firstVolumes = new ArrayList<>();
  public final ScanSummary summary;
  private final RunStore store;
  private final boolean staged;

  /** Reads the headers. If one merge cannot take all files, groups are merged into {@code home}. */
  public MergedScans(
      List<Path> files,
      boolean byScan,
      Budget budget,
      Directory home,
      FileOpener disk,
      ScanListener listener)
      throws IOException {
    require(!files.isEmpty(), "name at least one saved scan");
    for (Path file : files) {
      scans.add(SavedScanFile.open(file, disk));
    }
    summary = MergedSummary.of(scans, byScan, listener::onWarning);
    int volume = 0;
    for (SavedScanFile scan : scans) {
      firstVolumes.add(summary.plan().volumes() ? volume : 0);
      volume += scan.plan().volumes() ? scan.summary().volumeCount() : 1;
    }
    store = budget.newRunStore(summary.plan().shapes(), home, disk);
    staged = scans.size() > budget.fanIn();
    if (staged) {
      stage(budget, listener);
    }
  }

  /** Refuses to replace one of the scans by a merge that has less than it. */
  public void checkReplaceable(Path output) throws IOException {
    for (SavedScanFile scan : scans) {
      List<String> lost = SharedCuts.beyond(summary.plan().cuts(), scan.plan().cuts());
      if (!lost.isEmpty() && Files.exists(output) && Files.isSameFile(output, scan.path())) {
        throw new RefusedFileException(
            "%s would lose its %s, which not every scan has. Merge into another file, or scan with: %s",
            output, String.join("; ", lost), scan.summary().options());
      }
    }
  }

  private void stage(Budget budget, ScanListener listener) throws IOException {
    int runs = summary.plan().runCount();
    ProgressCounter steps = new ProgressCounter(Progress.Phase.MERGING, runs, listener);
    Threads.runAll(
        budget.threads(),
        runs,
        (thread, number) -> {
          int stream = number / EntryShape.SHARDS;
          int shard = number % EntryShape.SHARDS;
          for (int from = 0; from < scans.size(); from += budget.fanIn()) {
            int to = Math.min(scans.size(), from + budget.fanIn());
            store.append(stream, shard, openGroup(stream, shard, from, to));
          }
          steps.step();
        });
  }

  @Override
  public EntryCursor open(int stream, int shard) throws IOException {
    return staged
        ? MergeCursor.of(store.open(stream, shard), store.shapes().get(stream).codecs())
        : openGroup(stream, shard, 0, scans.size());
  }

  private EntryCursor openGroup(int stream, int shard, int from, int to) {
    ScanPlan.EntryStream merged = summary.plan().streams().get(stream);
    Cut cut = merged.cut();
    List<EntryCursor> cursors = new ArrayList<>();
    for (int i = from; i < to; i++) {
      ScanPlan own = scans.get(i).plan();
      int ownCut = SharedCuts.sourceOf(cut, own.cuts());
      EntryCursor entries =
          merged.holds() == ScanPlan.Holds.ORDER
              ? scans.get(i).open(own.orderStream(ownCut), shard, store.buffers())
              : openSampled(
                  scans.get(i), ownCut, merged.holds() == ScanPlan.Holds.POSITIONS, shard);
      cursors.add(
          new AlignedCursor(
              entries,
              own.cuts().get(ownCut),
              cut,
              merged.shape().tagged() ? firstVolumes.get(i) : 0));
    }
    return MergeCursor.of(cursors, cut.codecs().size());
  }

  /** One cut's index or positions, as if the scan had been made with the merged sampling. */
  private EntryCursor openSampled(SavedScanFile scan, int cut, boolean positions, int shard) {
    ScanPlan own = scan.plan();
    Sampling sampling = summary.plan().sampling();
    boolean drawn = positions && own.sampling().isExact();
    ScanPlan.EntryStream stream =
        positions && !drawn ? own.positionStream(cut) : own.blockStream(cut);
    EntryCursor entries = scan.open(stream, shard, store.buffers());
    if (own.sampling().equals(sampling)) {
      return entries;
    }
    if (own.volumes()) {
      entries = new UntaggedCursor(entries, stream);
    }
    if (drawn) {
      entries = new LevelCursor(entries, SplitMix.of(scan.summary().parts().get(0).origin().id()));
    }
    return new ThinnedCursor(entries, positions, sampling);
  }

  /** Gives the entries of a scan with volumes as a scan without them would have recorded them. */
  private static final class UntaggedCursor extends EntryCursor.Filter {

    private @Nullable BlockReader blocks;

    private final ScanPlan.EntryStream stream;

    UntaggedCursor(EntryCursor source, ScanPlan.EntryStream stream) {
      super(source);
      this.stream = stream;
    }

    @Override
    public boolean next() throws IOException {
      if (blocks == null) {
        blocks = new BlockReader(source, stream);
      }
      if (!blocks.next()) {
        return false;
      }
      high = blocks.high;
      low = blocks.low;
      count = blocks.block.references;
      length = blocks.block.length;
      System.arraycopy(blocks.block.sizes, 0, sizes, 0, sizes.length);
      return true;
    }
  }

  /** Gives a scan's entries as a scan with coarser sampling would have recorded them. */
  private static final class ThinnedCursor extends EntryCursor.Filter {

    private final boolean positions;
    private final long indexEnd;
    private final long compressEnd;
    private final int positionLevel;

    /** With {@code positions} the stream is a sample of positions, and otherwise an index. */
    ThinnedCursor(EntryCursor source, boolean positions, Sampling coarser) {
      super(source);

      this.positions = positions;
      indexEnd = Sampling.sampleEnd(coarser.index());
      compressEnd = Sampling.sampleEnd(coarser.compress());
      positionLevel = coarser.positionLevel();
    }

    @Override
    public boolean next() throws IOException {
      while (source.next()) {
        // Empty blocks and tallies are in every sample.
        long samplePoint =
            positions || source.high == BlockKind.EMPTY_HIGH
                ? 0
                : Integer.toUnsignedLong(source.low);
        if (positions ? source.level >= positionLevel : samplePoint < indexEnd) {
          takeEntry(source);
          for (int codec = 0; codec < sizes.length; codec++) {
            sizes[codec] = samplePoint < compressEnd ? source.sizes[codec] : Block.NOT_SIZED;
          }
          return true;
        }
      }
      return false;
    }
  }

  /** Gives one saved scan's entries the codec order and volume numbers of the merged scan. */
  private static final class AlignedCursor extends EntryCursor.Filter {

    private final int[] columns;
    private final int firstVolume;

    AlignedCursor(EntryCursor source, Cut own, Cut merged, int firstVolume) {
      super(source);

      this.firstVolume = firstVolume;
      this.columns = own.columnsOf(merged);
    }

    @Override
    public boolean next() throws IOException {
      if (!source.next()) {
        return false;
      }
      takeEntry(source);
      volume += firstVolume;
      for (int codec = 0; codec < columns.length; codec++) {
        sizes[codec] = source.sizes[columns[codec]];
      }
      return true;
    }
  }

  /**
   * Draws a sample of positions from an exact scan's index. Each reference climbs from level to
   * level with chance one half, as it would have while scanning. The draws depend on the seed and
   * the fingerprint alone, so every reading gives the same entries.
   */
  static final class LevelCursor extends EntryCursor.Filter {
    /** Up to here each reference tosses its own coin. Beyond, the normal law is as good. */
    private static final int MOST_TOSSES = 4096;

    private final long seed;
    private long state;
    private long draws;
    private int nextLevel;

    /** The references of the current block that have reached {@link #nextLevel}. */
    private long climbing;

    LevelCursor(EntryCursor source, long seed) {
      super(source);

      this.seed = seed;
    }

    @Override
    public boolean next() throws IOException {
      count = 0;
      while (count == 0) {
        if (climbing == 0 && !nextBlock()) {
          return false;
        }
        level = nextLevel++;
        long higher = level == Long.SIZE ? 0 : half(climbing);
        count = climbing - higher;
        climbing = higher;
      }
      return true;
    }

    private boolean nextBlock() throws IOException {
      do {
        if (!source.next()) {
          return false;
        }
      } while (source.high == BlockKind.EMPTY_HIGH);
      takeEntryAndSizes(source);
      state = SplitMix.of(SplitMix.of(seed, high), low);
      draws = 0;
      nextLevel = 0;
      climbing = source.count;
      return true;
    }

    /** The heads among so many tosses. */
    private long half(long tosses) {
      if (tosses > MOST_TOSSES) {
        double normal =
            StrictMath.sqrt(-2 * StrictMath.log(uniform()))
                * StrictMath.cos(2 * Math.PI * uniform());
        return Math.round((tosses + normal * Math.sqrt((double) tosses)) / 2);
      }
      long heads = 0;
      for (long left = tosses; left > 0; left -= Long.SIZE) {
        heads += Long.bitCount(SplitMix.of(state, draws++) >>> Math.max(0, Long.SIZE - left));
      }
      return heads;
    }

    private double uniform() {
      return Sampling.uniform(SplitMix.of(state, draws++));
    }
  }
}
