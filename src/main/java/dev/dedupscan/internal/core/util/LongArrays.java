package dev.dedupscan.internal.core.util;

/** Arithmetic on arrays of sums. */
public final class LongArrays {
  private LongArrays() {}

  public static void add(long[] into, long[] more) {
    for (int i = 0; i < into.length; i++) {
      into[i] += more[i];
    }
  }
}
