package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.util.Sizes;
import java.io.Serializable;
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
}
