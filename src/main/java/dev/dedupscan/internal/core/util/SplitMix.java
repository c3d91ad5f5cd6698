package dev.dedupscan.internal.core.util;

/** A quick hash of numbers and text. Checkpoints store its values, so it must not change. */
public final class SplitMix {
  private SplitMix() {}

  /** Output number {@code step} of a SplitMix64 generator that starts from {@code seed}. */
  public static long of(long seed, long step) {
    long bits = seed + (step + 1) * 0x9E3779B97F4A7C15L;
    bits = (bits ^ bits >>> 30) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
    return bits ^ bits >>> 31;
  }

  public static long of(String text) {
    long hash = 0;
    for (int i = 0; i < text.length(); i++) {
      hash = of(hash, text.charAt(i));
    }
    return hash;
  }
}
