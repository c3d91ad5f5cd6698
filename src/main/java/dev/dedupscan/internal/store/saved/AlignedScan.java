package dev.dedupscan.internal.store.saved;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * A saved scan's entries as another plan would have recorded them: with its cuts, its order of
 * codecs and its sampling, none of which may ask for more than the scan has.
 *
 * @param firstVolume the number that the scan's first volume gets
 * @param without the volumes to leave out
 */
record AlignedScan(
    SavedScanFile scan, Recording recording, int firstVolume, BitSet without, RunBuffers buffers)
    implements EntrySource {
  @Override
  public EntryCursor open(int number, int shard) throws IOException {
    Recording.EntryStream stream = recording.streams().get(number);
    Recording own = scan.recording();
    int ownCut = SharedCuts.sourceOf(stream.cut(), own.cuts());
    EntryCursor entries =
        stream.holds() == Recording.Holds.ORDER
            ? scan.open(own.orderStream(ownCut), shard, buffers)
            : openSampled(ownCut, stream.holds() == Recording.Holds.POSITIONS, shard);
    return new AlignedCursor(
        entries, own.cuts().get(ownCut), stream.cut(), stream.shape().tagged() ? firstVolume : 0);
  }

  /** One cut's index or positions, as if the scan had been made with the merged sampling. */
  private EntryCursor openSampled(int cut, boolean positions, int shard) throws IOException {
    Recording own = scan.recording();
    Sampling sampling = recording.sampling();
    boolean drawn = positions && own.sampling().isExact();
    Recording.EntryStream stream =
        positions && !drawn ? own.positionStream(cut) : own.blockStream(cut);
    EntryCursor entries = scan.open(stream, shard, buffers);
    if (!without.isEmpty()) {
      entries = new WithoutVolumes(entries, stream, without);
    }
    if (own.volumes() && !recording.volumes()) {
      entries = new UntaggedCursor(entries, stream);
    }
    if (own.sampling().equals(sampling)) {
      return entries;
    }
    if (drawn) {
      entries = new LevelCursor(entries, SplitMix.of(scan.summary().scans().get(0).origin().id()));
    }
    return new ThinnedCursor(entries, positions, sampling);
  }

  /** Gives the entries of a scan with volumes as a scan without them would have recorded them. */
  private static final class UntaggedCursor extends EntryCursor.Filter {

    private @Nullable BlockReader blocks;

    private final Recording.EntryStream stream;

    UntaggedCursor(EntryCursor source, Recording.EntryStream stream) {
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
