package dev.dedupscan.bench;

import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.core.util.Threads;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A seeded sequence of uniform keys, as digests are. Keys are computed, in a few nanoseconds each,
 * since a billion would not fit beside the map.
 *
 * @param adds how many keys are added, repeats included
 * @param distinct how many of them differ
 */
record Workload(long adds, long distinct, int threads) {
  private static final int TENTHS = 10;

  /** {@code duplicates} is a percentage, or "hot" for one key that all threads fight over. */
  static Workload of(String keys, String duplicates, int threads) {
    long adds =
        Math.round(
            Double.parseDouble(keys.replace("k", "e3").replace("M", "e6").replace("G", "e9")));
    return new Workload(
        adds,
        duplicates.equals("hot") ? 1 : Math.max(1, adds * (100 - Long.parseLong(duplicates)) / 100),
        threads);
  }

  /** Adds every key, and returns the seconds that each tenth took. */
  double[] fill(CountingMap map) throws IOException {
    double[] seconds = new double[TENTHS];
    for (int tenth = 0; tenth < TENTHS; tenth++) {
      long from = adds * tenth / TENTHS;
      long count = adds * (tenth + 1) / TENTHS - from;
      long start = System.nanoTime();
      Threads.runAll(
          threads,
          threads,
          (thread, part) ->
              add(map, from + count * part / threads, from + count * (part + 1) / threads));
      seconds[tenth] = (System.nanoTime() - start) / 1e9;
    }
    return seconds;
  }

  private void add(CountingMap map, long from, long to) throws IOException {
    try (CountingMap.Writer writer = map.writer()) {
      long key = from % distinct;
      for (long i = from; i < to; i++) {
        writer.add(SplitMix.of(1, key), (int) SplitMix.of(2, key));
        key = key + 1 == distinct ? 0 : key + 1;
      }
    }
  }

  /** Looks up {@code count} keys in random order, of which every other is present. */
  long lookUp(CountingMap map, long count) throws IOException {
    AtomicLong found = new AtomicLong();
    Threads.runAll(
        threads,
        threads,
        (thread, part) -> {
          long hits = 0;
          for (long i = part; i < count; i += threads) {
            long key = Math.multiplyHigh(SplitMix.of(3, i) >>> 1, 4 * distinct);
            hits += map.get(SplitMix.of(1, key), (int) SplitMix.of(2, key)) > 0 ? 1 : 0;
          }
          found.addAndGet(hits);
        });
    return found.get();
  }
}
