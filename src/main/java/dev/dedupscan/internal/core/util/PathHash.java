package dev.dedupscan.internal.core.util;

/** A quick 64-bit hash of paths. Checkpoints store its values, so it must not change. */
public final class PathHash {
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;

  /** The hash of no bytes. */
  public static final long EMPTY = GOLDEN_RATIO;

  private PathHash() {}

  public static long of(byte[] bytes) {
    return append(EMPTY, bytes);
  }

  /** The hash of what {@code hash} stands for, followed by {@code bytes}. */
  public static long append(long hash, byte[] bytes) {
    long state = hash;
    for (byte b : bytes) {
      state = append(state, b);
    }
    return state;
  }

  public static long append(long hash, long value) {
    // Not a plain XOR, under which all equal pairs would collide.
    long state = hash * GOLDEN_RATIO + value;
    state = (state ^ state >>> 32) * GOLDEN_RATIO;
    state = (state ^ state >>> 29) * GOLDEN_RATIO;
    return state ^ state >>> 32;
  }
}
