package dev.dedupscan.internal.source.filesystem;

import java.util.Arrays;
import java.util.BitSet;

/** The part of an allocation map that is read at once. Immutable. */
public interface Window {
  long start();

  long end();

  long freeBytes();

  boolean isFree(long offset);

  /** Where the free or used space around this offset ends, or the window does. */
  long runEnd(long offset);

  /**
   * A set bit for each unit that is in use, from offset {@code base} on. What precedes that is too.
   */
  record OfBits(long start, long end, long base, int unitBits, BitSet used) implements Window {
    @Override
    public long freeBytes() {
      int whole = (int) (end - base >> unitBits);
      long rest = used.get(whole) ? 0 : end - base - ((long) whole << unitBits);
      return ((long) whole - used.get(0, whole).cardinality() << unitBits) + rest;
    }

    @Override
    public boolean isFree(long offset) {
      return offset >= base && !used.get((int) (offset - base >> unitBits));
    }

    @Override
    public long runEnd(long offset) {
      if (offset < base) {
        return base;
      }
      int unit = (int) (offset - base >> unitBits);
      int next = used.get(unit) ? used.nextClearBit(unit) : used.nextSetBit(unit);
      return next < 0 ? end : Math.min(end, base + ((long) next << unitBits));
    }
  }

  /** The starts and ends of its free extents in turn, in rising order. */
  @SuppressWarnings("ArrayRecordComponent") // Nothing changes the edges, or compares two of these.
  record OfExtents(long start, long end, long[] edges) implements Window {
    static Window inUse(long start, long end) {
      return new OfExtents(start, end, new long[0]);
    }

    @Override
    public long freeBytes() {
      long free = 0;
      for (int i = 0; i < edges.length; i += 2) {
        free += edges[i + 1] - edges[i];
      }
      return free;
    }

    @Override
    public boolean isFree(long offset) {
      return edgesUpTo(offset) % 2 == 1;
    }

    @Override
    public long runEnd(long offset) {
      int passed = edgesUpTo(offset);
      return passed < edges.length ? edges[passed] : end;
    }

    private int edgesUpTo(long offset) {
      int found = Arrays.binarySearch(edges, offset);
      int passed = found < 0 ? -found - 1 : found;
      // Two extents that touch have an edge in common.
      while (passed < edges.length && edges[passed] == offset) {
        passed++;
      }
      return passed;
    }
  }
}
