package dev.dedupscan.bench;

import java.io.IOException;

/** Gathers one thread's keys for a map that takes many at once. */
final class BatchingWriter implements CountingMap.Writer {
  static final int SIZE = 8192;

  private final long[] highs = new long[SIZE];
  private final int[] lows = new int[SIZE];
  private final Target target;
  private int count;

  interface Target {
    void addAll(long[] highs, int[] lows, int count) throws IOException;
  }

  BatchingWriter(Target target) {
    this.target = target;
  }

  @Override
  public void add(long high, int low) throws IOException {
    highs[count] = high;
    lows[count++] = low;
    if (count == SIZE) {
      close();
    }
  }

  @Override
  public void close() throws IOException {
    target.addAll(highs, lows, count);
    count = 0;
  }
}
