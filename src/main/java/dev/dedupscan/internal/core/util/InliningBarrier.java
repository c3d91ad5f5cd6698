package dev.dedupscan.internal.core.util;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.ObjIntConsumer;

/**
 * Runs a large step that a hot loop seldom needs, such as a leaf's rebuild, or one stage of a
 * file's way through the scan. The JIT would copy such a step into each of its callers, and compile
 * it again for every one, which took a third of a short scan's processor time. It cannot see
 * through a method handle that is not a constant.
 */
public final class InliningBarrier {
  /** The JIT takes a static final field for a constant, but not an element of an array. */
  private static final MethodHandle[] RUN = {
    find(ObjIntConsumer.class, "accept", MethodType.methodType(void.class, Object.class, int.class))
  };

  private static final MethodHandle[] CALL = {
    find(Step.class, "run", MethodType.methodType(Object.class))
  };

  /** Work for one file, beside which making a lambda costs nothing. */
  public interface Step<T> {
    T run() throws IOException;
  }

  private InliningBarrier() {}

  private static MethodHandle find(Class<?> owner, String name, MethodType type) {
    try {
      return MethodHandles.lookup().findVirtual(owner, name, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(owner + " has no " + name + "()", e);
    }
  }

  @SuppressWarnings("unchecked") // The handle returns what the step does.
  public static <T> T call(Step<T> step) throws IOException {
    try {
      return (T) (Object) CALL[0].invokeExact(step);
    } catch (Throwable e) {
      Failures.rethrow(e);
      throw new IllegalStateException(e);
    }
  }

  public static void run(Threads.Task task) throws IOException {
    call(
        () -> {
          task.run();
          return task;
        });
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
