package dev.dedupscan.internal.index;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import sun.misc.Unsafe;

/**
 * The only class that touches raw memory: one range of offsets that grows a slab at a time, so that
 * nothing is ever copied to make room. Every access is checked against the slabs that exist, and
 * after {@link #close} none do.
 *
 * <p>Memory comes from {@code sun.misc.Unsafe}, or from {@code java.lang.foreign} on JDKs where
 * that is final. The owner serializes {@link #grow}, and keeps {@link #close} apart from all
 * access.
 */
final class NativeMemory implements AutoCloseable {
  private static final boolean FOREIGN = Runtime.version().feature() >= 22;

  private final int slabBits;
  private final long slabBytes;
  private final @Nullable AutoCloseable arena = FOREIGN ? ForeignCalls.newArena() : null;
  private volatile long[] slabs = new long[4];
  private int slabCount;

  NativeMemory(int slabBits) {
    this.slabBits = slabBits;
    this.slabBytes = 1L << slabBits;
  }

  long size() {
    return slabCount * slabBytes;
  }

  /** Adds one slab, of undefined content. */
  void grow() {
    Objects.checkIndex(0, slabs.length);
    long[] table = slabCount < slabs.length ? slabs : Arrays.copyOf(slabs, 2 * slabCount);
    table[slabCount] =
        arena != null
            ? ForeignCalls.allocate(arena, slabBytes)
            : Raw.UNSAFE.allocateMemory(slabBytes);
    slabCount++;
    slabs = table;
  }

  long getLong(long offset) {
    long at = address(offset, Long.BYTES);
    return FOREIGN ? ForeignCalls.getLong(at) : Raw.UNSAFE.getLong(at);
  }

  void putLong(long offset, long value) {
    long at = address(offset, Long.BYTES);
    if (FOREIGN) {
      ForeignCalls.putLong(at, value);
    } else {
      Raw.UNSAFE.putLong(at, value);
    }
  }

  int getInt(long offset) {
    long at = address(offset, Integer.BYTES);
    return FOREIGN ? ForeignCalls.getInt(at) : Raw.UNSAFE.getInt(at);
  }

  void putInt(long offset, int value) {
    long at = address(offset, Integer.BYTES);
    if (FOREIGN) {
      ForeignCalls.putInt(at, value);
    } else {
      Raw.UNSAFE.putInt(at, value);
    }
  }

  /** Copies between two ranges, which may overlap. */
  void move(long from, long to, int bytes) {
    Objects.checkIndex(bytes, Integer.MAX_VALUE);
    if (FOREIGN) {
      ForeignCalls.move(address(from, bytes), address(to, bytes), bytes);
    } else {
      Raw.UNSAFE.copyMemory(address(from, bytes), address(to, bytes), bytes);
    }
  }

  void read(long offset, long[] into, int index, int words) {
    Objects.checkFromIndexSize(index, words, into.length);
    long at = address(offset, 8L * words);
    if (FOREIGN) {
      ForeignCalls.read(at, into, index, words);
    } else {
      Raw.UNSAFE.copyMemory(null, at, into, Raw.LONGS + 8L * index, 8L * words);
    }
  }

  void write(long offset, long[] from, int words) {
    Objects.checkFromIndexSize(0, words, from.length);
    long at = address(offset, 8L * words);
    if (FOREIGN) {
      ForeignCalls.write(at, from, words);
    } else {
      Raw.UNSAFE.copyMemory(from, Raw.LONGS, null, at, 8L * words);
    }
  }

  private long address(long offset, long bytes) {
    long[] table = slabs;
    long slab = table[(int) Objects.checkIndex(offset >>> slabBits, table.length)];
    long within = offset & (slabBytes - 1);
    if (slab == 0 || within + bytes > slabBytes) {
      throw new IndexOutOfBoundsException(offset);
    }
    return slab + within;
  }

  @Override
  public void close() {
    long[] freed = slabs;
    slabs = new long[0];
    if (arena == null) {
      for (long slab : freed) {
        Raw.UNSAFE.freeMemory(slab);
      }
    } else if (freed.length > 0) {
      ForeignCalls.close(arena);
    }
    slabCount = 0;
  }

  /** Loaded only on JDKs that have nothing else. */
  private static final class Raw {
    static final Unsafe UNSAFE = find();
    static final long LONGS = Unsafe.ARRAY_LONG_BASE_OFFSET;

    private static Unsafe find() {
      try {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
      } catch (ReflectiveOperationException e) {
        throw new LinkageError("this JVM does not offer sun.misc.Unsafe", e);
      }
    }
  }
}
