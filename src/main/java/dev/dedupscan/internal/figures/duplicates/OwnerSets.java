package dev.dedupscan.internal.figures.duplicates;

import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.ProgressCounter;
import java.io.IOException;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Sums the distinct blocks of a stream by the files that hold them. Many blocks have the same
 * holders, who are then looked at only once.
 */
final class OwnerSets {
  /** The sums are handed on whenever they take about so many ints. */
  private static final int MOST_INTS = 1 << 22;

  private static final int INTS_PER_SET = 32;

  /**
   * Takes two or more rows in rising order, and the size of blocks that just these hold. The same
   * rows may come again.
   */
  interface Sink {
    void accept(int[] rows, long bytes) throws IOException;
  }

  private final Sink sink;
  private final Map<IntBuffer, long[]> sums = new HashMap<>();
  private IntBuffer owners = IntBuffer.allocate(16);
  private long ints;

  private OwnerSets(Sink sink) {
    this.sink = sink;
  }

  static void read(EntrySource entries, int stream, ProgressCounter progress, Sink sink)
      throws IOException {
    OwnerSets sets = new OwnerSets(sink);
    for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
      try (EntryCursor cursor = entries.open(stream, shard)) {
        sets.read(cursor);
      }
      progress.step();
    }
    sets.flush();
  }

  private void read(EntryCursor entry) throws IOException {
    for (boolean more = entry.next(); more; ) {
      long high = entry.high;
      int low = entry.low;
      int length = entry.length;
      owners.clear();
      do {
        if (high != BlockKind.EMPTY_HIGH) {
          owners =
              owners.hasRemaining()
                  ? owners
                  : IntBuffer.allocate(2 * owners.capacity()).put(owners.flip());
          owners.put(entry.volume);
        }
        more = entry.next();
      } while (more && entry.high == high && entry.low == low);
      if (owners.flip().limit() > 1) {
        add(length);
      }
    }
  }

  private void add(int length) throws IOException {
    long[] sum = sums.get(owners);
    if (sum == null) {
      if (ints > MOST_INTS) {
        flush();
      }
      sum = new long[1];
      ints += owners.limit() + INTS_PER_SET;
      sums.put(IntBuffer.wrap(Arrays.copyOf(owners.array(), owners.limit())), sum);
    }
    sum[0] += length;
  }

  private void flush() throws IOException {
    for (Map.Entry<IntBuffer, long[]> set : sums.entrySet()) {
      sink.accept(set.getKey().array(), set.getValue()[0]);
    }
    sums.clear();
    ints = 0;
  }
}
