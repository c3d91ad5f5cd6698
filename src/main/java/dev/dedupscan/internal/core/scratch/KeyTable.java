package dev.dedupscan.internal.core.scratch;

import static com.google.common.base.Preconditions.checkArgument;

import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Closeable;
import java.io.IOException;

/**
 * A map from 128-bit keys to longs, in fixed memory at any size. Not thread-safe.
 *
 * <p>It probes linearly through slots of three longs: the key, then the complement of the value, so
 * that zeros are a free slot. The top bits of the hash choose the slot, so doubling the table reads
 * and writes its file nearly in sequence.
 */
public final class KeyTable implements Closeable {
  /** What {@link #get} returns for a key that is not there. It cannot be stored. */
  public static final long ABSENT = -1;

  private static final int SLOT_BYTES = 3 * Long.BYTES;
  private static final int VALUE_AT = 2 * Long.BYTES;

  /** The heap that any table may have. */
  private static final int USUAL_HEAP_BYTES = 12 * Sizes.MIB;

  private final ScratchSpace scratch;
  private final long heapBytes;
  private int bits = 4;
  private ScratchMemory slots;
  private long size;

  public KeyTable(ScratchSpace scratch) {
    this(scratch, USUAL_HEAP_BYTES);
  }

  /** Makes a table that takes up to {@code spareBytes} more heap before it uses the disk. */
  public static KeyTable withSpareHeap(ScratchSpace scratch, long spareBytes) {
    // A table that doubles holds both sizes for a moment.
    return new KeyTable(scratch, USUAL_HEAP_BYTES + spareBytes / 2);
  }

  /** How much of its spare heap it has taken. */
  public long borrowedBytes() {
    return 2 * Math.max(0, cachedBytes() - USUAL_HEAP_BYTES);
  }

  private long cachedBytes() {
    return Math.min((long) SLOT_BYTES << bits, heapBytes);
  }

  KeyTable(ScratchSpace scratch, long heapBytes) {
    this.scratch = scratch;
    this.heapBytes = heapBytes;
    slots = new ScratchMemory(scratch, SLOT_BYTES << bits);
  }

  public long get(long high, long low) throws IOException {
    return ~slots.getLong(find(high, low) + VALUE_AT);
  }

  /** Returns the key's old value. */
  public long put(long high, long low, long value) throws IOException {
    checkArgument(value != ABSENT);
    long old = store(high, low, value);
    if (old == ABSENT && ++size > 3L << bits - 2) {
      grow();
    }
    return old;
  }

  private long store(long high, long low, long value) throws IOException {
    long at = find(high, low);
    long old = ~slots.getLong(at + VALUE_AT);
    if (old != value) {
      slots.putLong(at, high);
      slots.putLong(at + Long.BYTES, low);
      slots.putLong(at + VALUE_AT, ~value);
    }
    return old;
  }

  /** The position of the key's slot, or of the free slot that it would take. */
  private long find(long high, long low) throws IOException {
    long slot = PathHash.append(PathHash.append(1, high), low) >>> Long.SIZE - bits;
    for (; ; slot = slot + 1 & (1L << bits) - 1) {
      long at = slot * SLOT_BYTES;
      if (slots.getLong(at + VALUE_AT) == 0
          || slots.getLong(at) == high && slots.getLong(at + Long.BYTES) == low) {
        return at;
      }
    }
  }

  private void grow() throws IOException {
    long end = (long) SLOT_BYTES << bits++;
    try (ScratchMemory old = slots) {
      slots = new ScratchMemory(scratch, cachedBytes());
      for (long at = 0; at < end; at += SLOT_BYTES) {
        long value = ~old.getLong(at + VALUE_AT);
        if (value != ABSENT) {
          store(old.getLong(at), old.getLong(at + Long.BYTES), value);
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    slots.close();
  }
}
