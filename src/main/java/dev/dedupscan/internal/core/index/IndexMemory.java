package dev.dedupscan.internal.core.index;

import dev.dedupscan.internal.core.util.BufferPool;
import java.util.concurrent.atomic.AtomicLong;

/** The native memory that all the maps of one index share. Thread-safe. */
final class IndexMemory implements AutoCloseable {
  static final int PAGE_BYTES = NativeMemory.REACH;
  static final int PAGE_WORDS = PAGE_BYTES / Long.BYTES;
  static final int CELL_BYTES = 64;

  /** Entries live here. */
  final UnitPool pages = new UnitPool(Integer.numberOfTrailingZeros(PAGE_BYTES), 22);

  /** Trie tables and leaf headers live here, apart from entries, so that they stay in cache. */
  final UnitPool cells = new UnitPool(Integer.numberOfTrailingZeros(CELL_BYTES), 18);

  /** Heap room for the entries of one leaf, and for one page more. */
  final BufferPool<long[]> leafBuffers =
      new BufferPool<>(() -> new long[(Leaf.MAX_PAGES + 1) * PAGE_WORDS]);

  final BufferPool<LeafBuilder> leafBuilders = new BufferPool<>(() -> new LeafBuilder(this));

  /** Numbers the shapes of all tries, so that no two are the same. */
  final AtomicLong versions = new AtomicLong();

  long usedBytes() {
    return pages.usedBytes() + cells.usedBytes();
  }

  long allocatedBytes() {
    return pages.allocatedBytes() + cells.allocatedBytes();
  }

  @Override
  public void close() {
    pages.close();
    cells.close();
  }
}
