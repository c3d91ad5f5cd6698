package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.source.content.Zeros;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Byte ranges, added in rising order. Touching ranges join. */
final class RangeSet {
  private long[] bounds = new long[2];
  private int size;

  boolean isEmpty() {
    return size == 0;
  }

  /** The number of ranges. */
  int size() {
    return size / 2;
  }

  long start(int range) {
    return bounds[2 * range];
  }

  long end(int range) {
    return bounds[2 * range + 1];
  }

  void clear() {
    size = 0;
  }

  void add(long from, long to) {
    if (size > 0 && bounds[size - 1] == from) {
      bounds[size - 1] = to;
      return;
    }
    if (size == bounds.length) {
      bounds = Arrays.copyOf(bounds, 2 * size);
    }
    bounds[size++] = from;
    bounds[size++] = to;
  }

  /** Takes the parts of {@code other}, which may be this, from {@code from} on. */
  void keepFrom(RangeSet other, long from) {
    long[] source = other.bounds;
    int count = other.size;
    clear();
    for (int i = 0; i < count; i += 2) {
      if (source[i + 1] > from) {
        add(Math.max(from, source[i]), source[i + 1]);
      }
    }
  }

  /** Clears the ranges, up to {@code end}, in a buffer that has offset 0 at index {@code shift}. */
  void fillWithZeros(ByteBuffer buffer, long shift, long end) {
    for (int i = 0; i < size && bounds[i] < end; i += 2) {
      Zeros.fill(
          buffer, (int) (shift + bounds[i]), (int) (Math.min(end, bounds[i + 1]) - bounds[i]));
    }
  }

  boolean covers(long from, long to) {
    int next = boundAfter(from);
    return next % 2 == 1 && bounds[next] >= to;
  }

  boolean touches(long from, long to) {
    int next = boundAfter(from);
    return next % 2 == 1 || (next < size && bounds[next] < to);
  }

  private int boundAfter(long offset) {
    return Math.abs(Arrays.binarySearch(bounds, 0, size, offset) + 1);
  }
}
