package dev.dedupscan.bench;

import dev.dedupscan.FingerprintMap;

/** dedupscan's in-memory map. */
final class TrieAdapter implements CountingMap {
  private final FingerprintMap map = new FingerprintMap();

  private final boolean batched;

  TrieAdapter(boolean batched) {
    this.batched = batched;
  }

  @Override
  public Writer writer() {
    return batched
        ? new BatchingWriter((highs, lows, count) -> map.addAll(highs, lows, count, null))
        : map::add;
  }

  @Override
  public long get(long high, int low) {
    return map.get(high, low);
  }

  @Override
  public long bytes() {
    return map.nativeBytes();
  }

  @Override
  public void close() {
    map.close();
  }
}
