package dev.dedupscan.internal.scratch;

import dev.dedupscan.internal.util.PathHash;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * A map from 128-bit keys to longs, in fixed memory at any size. Not thread-safe.
 *
 * <p>It probes linearly through slots of three longs: the key, then the complement of the value, so
 * that zeros are a free slot. Up to 12 MiB the slots are on the heap; a larger table is a scratch
 * file with one page in memory. The top bits of the hash choose the slot, so doubling reads and
 * writes the files nearly in sequence.
 */
public final class KeyTable implements Closeable {
  private static final int SLOT_BYTES = 3 * Long.BYTES;
  private static final int FIRST_BITS = 4;
  private static final int HEAP_BITS = 19;
  private static final int PAGE_BITS = 6;

  private final ScratchSpace scratch;
  private final int heapBits;
  private Slots slots = new Slots(FIRST_BITS, null);
  private long size;

  public KeyTable(ScratchSpace scratch) {
    this(scratch, HEAP_BITS);
  }

  KeyTable(ScratchSpace scratch, int heapBits) {
    this.scratch = scratch;
    this.heapBits = heapBits;
  }

  /** The key's value, or -1 if it is absent. */
  public long get(long high, long low) throws IOException {
    return slots.value(slots.find(high, low));
  }

  /** Stores any value but -1, and returns the key's old value, or -1 if it was absent. */
  public long put(long high, long low, long value) throws IOException {
    if (value == -1) {
      throw new IllegalArgumentException("-1 means absent and cannot be stored");
    }
    long old = slots.put(high, low, value);
    if (old == -1 && ++size > slots.count() / 4 * 3) {
      grow();
    }
    return old;
  }

  private void grow() throws IOException {
    int bits = slots.bits + 1;
    Slots larger = new Slots(bits, bits > heapBits ? new ScratchMemory(scratch) : null);
    try (Slots old = slots) {
      slots = larger;
      old.copyTo(larger);
    }
  }

  @Override
  public void close() throws IOException {
    slots.close();
  }

  /** A fixed number of slots. On the heap they are all one page. */
  private static final class Slots implements Closeable {
    private final int bits;
    private final int pageBits;
    private final @Nullable ScratchMemory file;
    private final ByteBuffer page;
    private long pageNumber;
    private boolean dirty;

    Slots(int bits, @Nullable ScratchMemory file) {
      this.bits = bits;
      this.file = file;
      pageBits = file == null ? bits : Math.min(bits, PAGE_BITS);
      page = ByteBuffer.allocate(SLOT_BYTES << pageBits).order(ByteOrder.nativeOrder());
    }

    long count() {
      return 1L << bits;
    }

    long put(long high, long low, long value) throws IOException {
      int at = find(high, low);
      long old = value(at);
      page.putLong(at, high).putLong(at + Long.BYTES, low).putLong(at + 2 * Long.BYTES, ~value);
      dirty |= old != value;
      return old;
    }

    long value(int at) {
      return ~page.getLong(at + 2 * Long.BYTES);
    }

    /** The offset in the page of the key's slot, or of the free slot that it would take. */
    int find(long high, long low) throws IOException {
      long slot = PathHash.append(PathHash.append(1, high), low) >>> Long.SIZE - bits;
      for (; ; slot = slot + 1 & count() - 1) {
        int at = load(slot);
        if (value(at) == -1 || page.getLong(at) == high && page.getLong(at + Long.BYTES) == low) {
          return at;
        }
      }
    }

    void copyTo(Slots other) throws IOException {
      for (long slot = 0; slot < count(); slot++) {
        int at = load(slot);
        if (value(at) != -1) {
          other.put(page.getLong(at), page.getLong(at + Long.BYTES), value(at));
        }
      }
    }

    private int load(long slot) throws IOException {
      long wanted = slot >>> pageBits;
      if (file != null && wanted != pageNumber) {
        if (dirty) {
          file.write(page.array(), page.capacity(), pageNumber * page.capacity());
          dirty = false;
        }
        file.read(page.array(), page.capacity(), wanted * page.capacity());
        pageNumber = wanted;
      }
      return (int) (slot - (wanted << pageBits)) * SLOT_BYTES;
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
