package dev.dedupscan.internal.core.index;

import com.google.common.base.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * Calls {@code java.lang.foreign} for {@link NativeMemory}, its only caller. The project compiles
 * on JDK 17, so the calls are constant method handles, which the JIT inlines like direct ones.
 */
final class ForeignCalls {
  private static final MethodHandle NEW_ARENA;
  private static final MethodHandle ALLOCATE;
  private static final MethodHandle GET_LONG;
  private static final MethodHandle PUT_LONG;
  private static final MethodHandle GET_INT;
  private static final MethodHandle PUT_INT;
  private static final MethodHandle READ;
  private static final MethodHandle WRITE;
  private static final MethodHandle MOVE;

  static {
    try {
      MethodHandles.Lookup lookup = MethodHandles.lookup();
      Class<?> arena = Class.forName("java.lang.foreign.Arena");
      Class<?> segment = Class.forName("java.lang.foreign.MemorySegment");
      Class<?> layout = Class.forName("java.lang.foreign.ValueLayout");
      Object all =
          segment
              .getMethod("reinterpret", long.class)
              .invoke(segment.getField("NULL").get(null), Long.MAX_VALUE);
      Object longs = layout.getField("JAVA_LONG_UNALIGNED").get(null);
      Object ints = layout.getField("JAVA_INT_UNALIGNED").get(null);
      VarHandle longAt = (VarHandle) layout.getMethod("varHandle").invoke(longs);
      VarHandle intAt = (VarHandle) layout.getMethod("varHandle").invoke(ints);

      NEW_ARENA = lookup.unreflect(arena.getMethod("ofShared"));
      ALLOCATE =
          MethodHandles.filterReturnValue(
              lookup.unreflect(arena.getMethod("allocate", long.class, long.class)),
              lookup.unreflect(segment.getMethod("address")));
      GET_LONG = longAt.toMethodHandle(VarHandle.AccessMode.GET).bindTo(all);
      PUT_LONG = longAt.toMethodHandle(VarHandle.AccessMode.SET).bindTo(all);
      GET_INT = intAt.toMethodHandle(VarHandle.AccessMode.GET).bindTo(all);
      PUT_INT = intAt.toMethodHandle(VarHandle.AccessMode.SET).bindTo(all);
      MethodHandle read =
          lookup.unreflect(
              segment.getMethod(
                  "copy", segment, layout, long.class, Object.class, int.class, int.class));
      READ = MethodHandles.insertArguments(read, 0, all, longs);
      MethodHandle write =
          lookup.unreflect(
              segment.getMethod(
                  "copy", Object.class, int.class, segment, layout, long.class, int.class));
      WRITE = MethodHandles.insertArguments(write, 1, 0, all, longs);
      MethodHandle move =
          lookup.unreflect(
              segment.getMethod("copy", segment, long.class, segment, long.class, long.class));
      MOVE = MethodHandles.insertArguments(move, 2, all).bindTo(all);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this JVM's java.lang.foreign is not the final one", e);
    }
  }

  private ForeignCalls() {}

  static AutoCloseable newArena() {
    try {
      return (AutoCloseable) NEW_ARENA.invoke();
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static long allocate(AutoCloseable arena, long bytes) {
    try {
      return (long) ALLOCATE.invoke(arena, bytes, (long) Long.BYTES);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void close(AutoCloseable arena) {
    try {
      arena.close();
    } catch (Exception e) {
      throw unchecked(e);
    }
  }

  static long getLong(long address) {
    try {
      return (long) GET_LONG.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void putLong(long address, long value) {
    try {
      PUT_LONG.invokeExact(address, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static int getInt(long address) {
    try {
      return (int) GET_INT.invokeExact(address);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void putInt(long address, int value) {
    try {
      PUT_INT.invokeExact(address, value);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void read(long address, Object longs, int index, int words) {
    try {
      READ.invokeExact(address, longs, index, words);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void write(long address, Object longs, int words) {
    try {
      WRITE.invokeExact(longs, address, words);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  static void move(long from, long to, long bytes) {
    try {
      MOVE.invokeExact(from, to, bytes);
    } catch (Throwable e) {
      throw unchecked(e);
    }
  }

  private static RuntimeException unchecked(Throwable failure) {
    Throwables.throwIfUnchecked(failure);
    return new IllegalStateException(failure);
  }
}
