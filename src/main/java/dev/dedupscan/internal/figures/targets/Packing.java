package dev.dedupscan.internal.figures.targets;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Serializable;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * How small results, called fragments, share a physical block.
 *
 * @param size the physical block
 * @param capacity the part of it that fragments can use
 * @param limit the most fragments in one block
 * @param maxReferences the most references to one block, summed over its fragments
 */
record Packing(int size, int capacity, int limit, long maxReferences) implements Serializable {
  static final ParameterKey SIZE = new ParameterKey("pack-size", "a size from 512 to 64k");
  static final ParameterKey HEADER =
      new ParameterKey("pack-header", "a size from 0 to half of pack-size");
  static final ParameterKey LIMIT = new ParameterKey("pack-limit", "a count from 1 to 65536");

  /**
   * A block with so many copies is taken for a fill pattern, whose copies are written in a row and
   * packed with each other.
   */
  static final int FILL_COPIES = 4096;

  private static final int MAX_SIZE = 64 * Sizes.KIB;

  /** Null if the settings ask for no packing. */
  static @Nullable Packing read(ParameterValues settings, long maxReferences) {
    if (!settings.has(SIZE) && !settings.has(HEADER) && !settings.has(LIMIT)) {
      return null;
    }
    int size = settings.size(SIZE, Cut.MIN_BLOCK_SIZE, MAX_SIZE);
    int header = settings.has(HEADER) ? settings.size(HEADER, 0, size / 2) : 0;
    int limit = settings.has(LIMIT) ? settings.count(LIMIT, 1, MAX_SIZE) : MAX_SIZE;
    return new Packing(size, size - header, limit, maxReferences);
  }

  boolean takes(int bytes) {
    return bytes > 0 && bytes < capacity;
  }

  /** The least of a block that a fragment uses up: its bytes, or one of the places. */
  int share(int bytes) {
    return Math.max(bytes, size / limit);
  }

  /** The packer of Linux dm-vdo: best fit over a few open bins, each of which becomes one block. */
  static final class Packer {
    static final int BINS = 16;

    private final Packing packing;
    private final int[] bytes = new int[BINS];
    private final int[] fragments = new int[BINS];
    private final long[] references = new long[BINS];

    /** The blocks used, with the bins that are still open. */
    long blocks;

    Packer(Packing packing) {
      this.packing = packing;
    }

    void add(int size, long fragmentReferences) {
      int best = -1;
      int fullest = 0;
      for (int bin = 0; bin < BINS; bin++) {
        boolean fits =
            size <= packing.capacity() - bytes[bin]
                && fragmentReferences <= packing.maxReferences() - references[bin];
        if (fits && (best < 0 || bytes[bin] > bytes[best])) {
          best = bin;
        }
        if (bytes[bin] > bytes[fullest]) {
          fullest = bin;
        }
      }
      if (best < 0) {
        if (size >= bytes[fullest]) {
          blocks++; // Stored alone, since it would leave a bin no emptier.
          return;
        }
        best = fullest;
        close(best);
      }
      if (fragments[best] == 0) {
        blocks++;
      }
      bytes[best] += size;
      fragments[best]++;
      references[best] += fragmentReferences;
      if (fragments[best] == packing.limit()
          || bytes[best] == packing.capacity()
          || references[best] == packing.maxReferences()) {
        close(best);
      }
    }

    private void close(int bin) {
      bytes[bin] = 0;
      fragments[bin] = 0;
      references[bin] = 0;
    }
  }

  /**
   * A histogram of fragments by size and reference count, and the space that they pack into.
   *
   * <p>The packer runs on the histogram in one fixed, shuffled order, so the result depends on the
   * data alone. A larger histogram is scaled down to {@link #SAMPLE} fragments, and the result
   * scaled up. {@link WriteOrder} adds what the real order of writes costs.
   *
   * <p>Row 0 holds fragments with one reference. Row k holds those of which k fit under the cap on
   * references, and each is charged a kth of the cap, so no block ever exceeds it.
   */
  static final class Fragments implements Serializable {
    /**
     * Every count up to 15 divides it, so equal fragments leave no partly filled block to scale.
     */
    private static final int SAMPLE = 360_360;

    private static final int ROWS = 16;

    private final Packing packing;
    private final boolean capped;
    private final long[] counts;

    /** Blocks that one fragment fills, with its references or its copies. */
    private long saturatedBlocks;

    Fragments(Packing packing) {
      this.packing = packing;
      capped = packing.maxReferences() < Long.MAX_VALUE;
      counts = new long[(capped ? ROWS : 1) * packing.capacity()];
    }

    /** Adds fragments that have one reference each. */
    void addCopies(int size, long copies, boolean inOrder) {
      if (inOrder && copies >= FILL_COPIES) {
        saturatedBlocks +=
            Sizes.ceilDiv(copies, Math.min(packing.limit(), packing.capacity() / size));
      } else {
        counts[size] += copies;
      }
    }

    /** Adds a deduplicated fragment, which is stored again whenever it reaches the cap. */
    void addShared(int size, long references) {
      long cap = packing.maxReferences();
      saturatedBlocks += references / cap;
      long rest = references % cap;
      if (rest > 0) {
        int row = rest == 1 || !capped ? 0 : (int) Math.min(ROWS - 1, cap / rest);
        counts[row * packing.capacity() + size]++;
      }
    }

    void merge(Fragments other) {
      saturatedBlocks += other.saturatedBlocks;
      LongArrays.add(counts, other.counts);
    }

    long packedBytes(@Nullable WriteOrder order) {
      long blocks = order == null ? shuffledBlocks() : order.adjust(shuffledBlocks());
      // No order takes more than a block for each fragment.
      return (saturatedBlocks + Math.min(blocks, LongStream.of(counts).sum())) * packing.size();
    }

    long shuffledBlocks() {
      long total = LongStream.of(counts).sum();
      int[] cells = shuffledSample(total);
      Packer packer = new Packer(packing);
      for (int cell : cells) {
        int row = cell / packing.capacity();
        packer.add(cell % packing.capacity(), row == 0 ? 1 : packing.maxReferences() / row);
      }
      return total == 0 ? 0 : Sizes.scale(packer.blocks, total, cells.length, RoundingMode.CEILING);
    }

    private int[] shuffledSample(long total) {
      int[] cells = new int[(int) Math.min(total, SAMPLE)];
      long seen = 0;
      int filled = 0;
      for (int cell = 0; cell < counts.length; cell++) {
        if (counts[cell] > 0) {
          seen += counts[cell];
          int end = (int) Sizes.scale(seen, cells.length, total, RoundingMode.CEILING);
          Arrays.fill(cells, filled, end, cell);
          filled = end;
        }
      }
      // Both the generator and the shuffle are specified, so every JVM gives the same order.
      Collections.shuffle(Ints.asList(cells), new Random(0));
      return cells;
    }
  }
}
