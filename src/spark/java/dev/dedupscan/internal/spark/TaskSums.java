package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.catalog.Cataloguer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** What one task has counted of each file, for the catalogue on the driver. Thread-safe. */
final class TaskSums implements Cataloguer {
  private final Map<Integer, long[]> byFile = new HashMap<>();

  @Override
  public synchronized void count(int volume, long bytes, long digestHigh, long digestLow) {
    long[] sums = byFile.computeIfAbsent(volume, first -> new long[3]);
    sums[0] += bytes;
    sums[1] += digestHigh;
    sums[2] += digestLow;
  }

  synchronized byte[] pack() {
    ByteBuffer out = ByteBuffer.allocate(byFile.size() * (Integer.BYTES + 3 * Long.BYTES));
    byFile.forEach(
        (volume, sums) -> out.putInt(volume).putLong(sums[0]).putLong(sums[1]).putLong(sums[2]));
    return out.array();
  }

  static void replay(byte[] packed, Cataloguer catalog) throws IOException {
    for (ByteBuffer in = ByteBuffer.wrap(packed); in.hasRemaining(); ) {
      catalog.count(in.getInt(), in.getLong(), in.getLong(), in.getLong());
    }
  }
}
