package dev.dedupscan;

import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.ShardedMap;
import org.jspecify.annotations.Nullable;

/**
 * A map from 96-bit fingerprints to counts, in native memory: under 24 bytes an entry once it holds
 * ten million, with no limit but the machine's and nothing to tune. It is fastest on uniform keys,
 * such as the first 12 bytes of a digest, and right on any.
 *
 * <p>Thread-safe. After {@link #close}, also one that races with them, all methods throw {@link
 * IllegalStateException}. Memory is freed only by closing. An add that ends in an {@link
 * OutOfMemoryError} may lose other entries, so close the map after one.
 */
public final class FingerprintMap implements AutoCloseable {
  private final ShardedMap map = new ShardedMap(EntryShape.BARE);

  /** Makes an empty map. */
  public FingerprintMap() {}

  /** Counts a fingerprint, given as its first 64 and last 32 bits, and says whether it is new. */
  public boolean add(long high, int low) {
    return map.add(high, low, 0, 1, 1, ShardedMap.NO_SIZES);
  }

  /**
   * Adds the first {@code count} fingerprints of two parallel arrays, in order, and returns how
   * many were new. On a large map, batches of a few thousand go in much faster than single adds.
   *
   * @param isNew if not null, receives for each fingerprint what {@link #add} would have returned
   */
  public int addAll(long[] highs, int[] lows, int count, boolean @Nullable [] isNew) {
    return map.addAll(highs, lows, count, isNew, () -> {});
  }

  /** Returns how often a fingerprint was added: 0 if never. */
  public long get(long high, int low) {
    return map.get(high, low);
  }

  /** Returns the number of distinct fingerprints. */
  public long size() {
    return map.size();
  }

  /** Returns the native memory that the map has allocated, all overhead included. */
  public long nativeBytes() {
    return map.nativeBytes();
  }

  /**
   * Visits every entry in key order. Entries that are added meanwhile may or may not be visited.
   * The visitor may use the map.
   */
  public void forEach(FingerprintVisitor visitor) {
    map.forEach(visitor::visit);
  }

  /** Frees the native memory. */
  @Override
  public void close() {
    map.close();
  }
}
