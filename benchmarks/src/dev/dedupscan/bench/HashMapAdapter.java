package dev.dedupscan.bench;

import java.util.concurrent.ConcurrentHashMap;

/** {@link ConcurrentHashMap} with the smallest key object that holds 96 bits. */
final class HashMapAdapter implements CountingMap {
  private final long heapBefore = liveHeap();
  private final ConcurrentHashMap<Key, Long> map = new ConcurrentHashMap<>();

  private record Key(long high, int low) {}

  @Override
  public Writer writer() {
    return (high, low) -> map.merge(new Key(high, low), 1L, Long::sum);
  }

  @Override
  public long get(long high, int low) {
    return map.getOrDefault(new Key(high, low), 0L);
  }

  @Override
  public long bytes() {
    return liveHeap() - heapBefore;
  }

  private static long liveHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  @Override
  public void close() {
    map.clear();
  }
}
