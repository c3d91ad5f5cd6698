package dev.dedupscan.internal.figures.fold;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.figures.targets.ScanFacts;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.VolumeBreakdown;
import java.io.Serializable;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The sums behind one part of a report, which is one block size or one target. It sees every block
 * of one cut, and allocates nothing for a block.
 */
public abstract class Section implements Serializable {
  public final CutColumns source;
  protected final Tallies tallies = new Tallies();

  /** Null if the cut's codecs are already in the order that this section wants. */
  private final @Nullable Block reordered;

  protected Section(CutColumns source) {
    this.source = source;
    reordered = source.isInOrder() ? null : new Block(source.columns().length);
  }

  /** Takes the reader's current block or tally. */
  public final void accept(BlockReader reader, boolean positions) {
    Tally tally = reader.tally();
    Block block = reordered == null ? reader.block : reordered.copy(reader.block, source.columns());
    if (positions) {
      addPositions(block);
    } else if (tally != null) {
      addTally(tally, block);
    } else {
      tallies.add(block);
      add(block);
    }
  }

  /** Takes the reader's current block of the order sample. */
  public final void accept(OrderReader reader) {
    addOrdered(
        reordered == null ? reader.block : reordered.copy(reader.block, source.columns()),
        reader.place);
  }

  protected abstract void add(Block block);

  /** Adds a block of the order sample. */
  protected void addOrdered(Block block, WritePlace place) {}

  protected void addTally(Tally tally, Block amounts) {
    tallies.add(tally, amounts);
  }

  /** Adds a non-zero block with as many references as the sample of positions holds. */
  protected void addPositions(Block block) {}

  public void endShard() {}

  /** About how much of the heap it takes besides the sums of volumes. */
  public long heapBytes() {
    return 0;
  }

  public void merge(Section other) {
    tallies.merge(other.tallies);
  }

  /** Adds its figures, once every shard has been added or merged in. */
  public abstract void report(ReportParts parts, List<String> volumeNames, ScanFacts scan);

  /** A cut's {@link Tally} sums, and its empty blocks. Exact in sampled scans too. */
  public static final class Tallies implements Serializable {
    private final long[] sums = new long[Tally.values().length];
    private long emptyBlocks;
    private long paddedEmptyBytes;

    void add(Tally tally, Block amount) {
      sums[tally.number] += amount.references;
    }

    void add(Block block) {
      if (block.kind != BlockKind.DATA) {
        emptyBlocks += block.references;
        paddedEmptyBytes += block.references * block.length;
      }
    }

    void merge(Tallies other) {
      LongArrays.add(sums, other.sums);
      emptyBlocks += other.emptyBlocks;
      paddedEmptyBytes += other.paddedEmptyBytes;
    }

    public long get(Tally tally) {
      return sums[tally.number];
    }

    /** The bytes that a target takes for data. */
    public Figure dataBytesOn(Target target) {
      return Figure.exact(
          get(Tally.DATA_BYTES) - (target.isBackup() ? get(Tally.ZERO_SECTORS) : 0));
    }

    /** A result with these exact figures, and the given ones. */
    public BlockSizeResult result(
        int blockSize,
        Figure uniqueBlocks,
        Figure uniqueBytes,
        @Nullable SortedMap<Long, Long> repeats,
        List<CodecResult> codecs,
        @Nullable VolumeBreakdown volumes) {
      return new BlockSizeResult(
          blockSize,
          Figure.exact(get(Tally.DATA_BLOCKS) + emptyBlocks),
          Figure.exact(emptyBlocks),
          Figure.exact(paddedEmptyBytes - get(Tally.EMPTY_PADDING)),
          Figure.exact(get(Tally.DATA_BYTES)),
          uniqueBlocks,
          uniqueBytes,
          repeats,
          codecs,
          volumes);
    }
  }
}
