package dev.dedupscan.bench;

import dev.dedupscan.FingerprintMap;

/** dedupscan's in-memory map. */
final class TrieAdapter implements CountingMap {
  private final FingerprintMap map = new FingerprintMap();

  @Override
  public Writer writer() {
    return map::add;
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
