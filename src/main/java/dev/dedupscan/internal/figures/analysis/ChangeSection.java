package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.estimate.ChangeEstimator;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.OrderReader;
import dev.dedupscan.internal.figures.targets.BlockSum;
import dev.dedupscan.internal.figures.targets.StorageModel;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.internal.figures.targets.TargetFold;
import dev.dedupscan.report.Change;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The sums behind one {@link Change}. It sees every block of one cut of both scans. */
final class ChangeSection {
  static final int OLD = 0;
  static final int NEW = 1;
  static final int BOTH = 2;

  /** Not a cost, but the length of the non-zero blocks that the newer scan has more of. */
  static final int WRITTEN = 3;

  static final int COLUMNS = 4;
  static final int BYTES_PER_VOLUME = COLUMNS * Long.BYTES;

  final CutColumns source;

  /**
   * The costs of all blocks, at {@link #OLD}, {@link #NEW} and {@link #BOTH}, and then {@link
   * #WRITTEN}.
   */
  final long[] totals = new long[COLUMNS];

  /** The same for the blocks that take less than their length, which a target may have to pack. */
  final long[] shrunk = new long[COLUMNS];

  /** The same for all blocks of each paired volume. */
  final long[] byVolume;

  /** The target with both scans on it. Null for a plain block size, and for a sample. */
  final @Nullable TargetFold both;

  /** Null unless the figures are estimated. */
  final @Nullable ChangeEstimator sample;

  /**
   * The squares of the costs in KiB of the chunks that only one scan has, at {@link #OLD} and
   * {@link #NEW}.
   */
  final long[] squares = new long[2];

  final Overwrites written = new Overwrites();
  final Overwrites replaced = new Overwrites();

  /** The distinct non-zero blocks in the index, at {@link #OLD}, {@link #NEW} and {@link #BOTH}. */
  final long[] blocks = new long[3];

  private final BlockSum.Cost cost;
  private final @Nullable StorageModel model;
  private final Block block;

  /** A null target stands for distinct blocks, uncompressed. */
  ChangeSection(
      CutColumns source, int blockSize, @Nullable Target target, Sampling sampling, int volumes) {
    this.source = source;
    BlockSum space =
        target == null
            ? new BlockSum(ChangeSection::length, BlockSum.ONCE, 1, blockSize)
            : target.model().sums().space();
    boolean exact = source.columns().length == 0 ? sampling.index() == 1 : sampling.isExact();
    cost = space.cost();
    model = target == null ? null : target.model();
    block = new Block(source.columns().length);
    byVolume = new long[COLUMNS * volumes];
    both = target != null && exact ? new TargetFold(target.model()) : null;
    sample = exact ? null : new ChangeEstimator(space, model, sampling);
  }

  private static long length(Block block, long references) {
    return references == 0 || block.kind != BlockKind.DATA ? 0 : block.length;
  }

  /** Without dedup, only a snapshot shares blocks, and it shares no more than both scans have. */
  private long together(long older, long newer) {
    return model == null || model.deduplicates(block) ? older + newer : Math.max(older, newer);
  }

  void add(JoinedBlocks joined) {
    long older = joined.olderReferences;
    long newer = joined.newerReferences;
    block.copy(joined.block, source.columns());
    block.references = together(older, newer);
    if (block.kind == BlockKind.DATA) {

      blocks[OLD] += Math.min(1, older);
      blocks[NEW] += Math.min(1, newer);
      blocks[BOTH]++;
    }
    if (sample != null) {
      sample.add(block, older, newer);
      if (block.kind == BlockKind.DATA && newer != older) {
        (newer > older ? written : replaced).add(Math.abs(newer - older) * block.length, 0);
      }
      return;
    }
    add(totals, 0, older, newer);
    long one = cost.of(block, 1);
    if (older == 0 || newer == 0) {
      squares[older == 0 ? NEW : OLD] += one * one / Sizes.MIB;
    }
    if (one < block.length) {
      add(shrunk, 0, older, newer);
    }
    if (block.kind == BlockKind.DATA && newer != older) {
      long copies = Math.abs(newer - older);
      (newer > older ? written : replaced).add(copies * block.length, copies * one);
    }
    for (int i = 0; i < joined.volumeCount; i++) {
      int volume = joined.volumes[i];
      add(byVolume, COLUMNS * volume, joined.olderByVolume[volume], joined.newerByVolume[volume]);
    }
    if (both != null) {
      both.add(block);
    }
  }

  private void add(long[] sums, int at, long older, long newer) {
    sums[at + OLD] += cost.of(block, older);
    sums[at + NEW] += cost.of(block, newer);
    sums[at + BOTH] += cost.of(block, together(older, newer));
    sums[at + WRITTEN] +=
        block.kind == BlockKind.DATA ? Math.max(0, newer - older) * block.length : 0;
  }

  void addOrdered(OrderReader order) {
    if (both != null) {
      both.addOrdered(block.copy(order.block, source.columns()), order.place);
    }
  }

  void endShard() {
    if (sample != null) {
      sample.endShard();
    }
  }

  void merge(ChangeSection other) {
    LongArrays.add(totals, other.totals);
    LongArrays.add(blocks, other.blocks);
    LongArrays.add(squares, other.squares);
    LongArrays.add(byVolume, other.byVolume);
    LongArrays.add(shrunk, other.shrunk);
    written.merge(other.written);
    replaced.merge(other.replaced);
    if (both != null) {
      both.merge(Objects.requireNonNull(other.both));
    }
    if (sample != null) {
      sample.merge(Objects.requireNonNull(other.sample));
    }
  }
}
