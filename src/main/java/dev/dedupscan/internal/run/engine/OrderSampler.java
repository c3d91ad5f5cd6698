package dev.dedupscan.internal.run.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Enters the stretches that belong in the order sample, which {@link WritePlace} describes. */
final class OrderSampler {
  private static final int ALIAS = -1;

  private final Level level;
  private final BlockIndexer indexer;

  /** For each listed block, its place in its stretch, and whether it is the first of that. */
  private final int[] places;

  private final boolean[] firsts;
  private Batch.@Nullable Range lastRange;
  private long lastStretch;

  OrderSampler(Level level, BlockIndexer indexer, int mostBlocks) {
    this.level = level;
    this.indexer = indexer;
    places = new int[mostBlocks];
    firsts = new boolean[mostBlocks];
  }

  /** Notes where a block of the batch's list lies. No stretch is divided between ranges. */
  @SuppressWarnings("ReferenceEquality") // A batch has each of its ranges once.
  void list(int block, Batch.Range range, long offset) {
    long stretch = offset / WritePlace.STRETCH_BYTES;
    firsts[block] = block == 0 || range != lastRange || stretch != lastStretch;
    places[block] =
        range.alias ? ALIAS : (int) (offset % WritePlace.STRETCH_BYTES) / WritePlace.BLOCK_SIZE;
    lastRange = range;
    lastStretch = stretch;
  }

  /** Call it once the blocks have been hashed and indexed. */
  void sample(ByteBuffer data, BlockList blocks, int[] volumeTags) throws IOException {
    for (int end = 0; end < blocks.count; ) {
      int first = end;
      long hash = 0;
      do {
        hash = SplitMix.of(hash + blocks.highs[end], places[end]);
        end++;
      } while (end < blocks.count && !firsts[end]);
      int stretch = WritePlace.ofStretch(hash);
      if (places[first] != ALIAS && level.admits(stretch, end - first)) {
        for (int block = first; block < end; block++) {
          indexer.addOrdered(data, blocks, block, stretch | places[block], volumeTags[block]);
        }
      }
    }
  }

  /**
   * The lowest level that can still be in the sample, for all the workers of a scan. It rises as
   * distinct stretches are met, so the entries grow only with the logarithm of the data.
   * Thread-safe.
   */
  static final class Level {
    /** Twice the sample, since the base of a disk image may yet be taken out again. */
    private static final long KEPT_BLOCKS = 2L * WritePlace.SAMPLE;

    @GuardedBy("this")
    private final Map<Integer, BitSet> metByLevel = new HashMap<>();

    @GuardedBy("this")
    private final long[] blocksByLevel = new long[WritePlace.LEVELS];

    private volatile int lowest;

    private final boolean keepsAll;

    /** A catalogue must keep all levels, since a rescan may drop any part of its files. */
    Level(boolean keepsAll) {
      this.keepsAll = keepsAll;
    }

    boolean admits(int stretch, int blocks) {
      int level = WritePlace.level(stretch);
      if (keepsAll || level < lowest) {
        return keepsAll;
      }
      synchronized (this) {
        BitSet met = metByLevel.computeIfAbsent(level, first -> new BitSet());
        if (!met.get(WritePlace.number(stretch))) {
          met.set(WritePlace.number(stretch));
          blocksByLevel[level] += blocks;
          lowest = WritePlace.lowestLevel(blocksByLevel, KEPT_BLOCKS);
        }
      }
      return true;
    }
  }
}
