package dev.dedupscan.internal.util;

import com.google.common.base.Throwables;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.ObjIntConsumer;

/**
 * Runs a large step that a hot loop seldom needs, such as a leaf's rebuild. The JIT would copy such
 * a step into each of its callers, and compile it again for every one, which took a third of a
 * short scan's processor time. It cannot see through a method handle that is not a constant.
 */
public final class InliningBarrier {
  /** The JIT takes a static final field for a constant, but not an element of an array. */
  private static final MethodHandle[] RUN = {findRun()};

  private InliningBarrier() {}

  private static MethodHandle findRun() {
    try {
      return MethodHandles.lookup()
          .findVirtual(
              ObjIntConsumer.class,
              "accept",
              MethodType.methodType(void.class, Object.class, int.class));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("ObjIntConsumer has no accept()", e);
    }
  }

  public static <T> void run(ObjIntConsumer<T> step, T object, int number) {
    try {
      RUN[0].invokeExact(step, (Object) object, number);
    } catch (Throwable e) {
      Throwables.throwIfUnchecked(e);
      throw new IllegalStateException(e);
    }
  }
}
