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
}
