package dev.dedupscan.internal.core.model;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import java.io.Serializable;

/**
 * Which blocks are indexed and compressed.
 *
 * <p>A sample of 1 in N holds the fingerprints whose last 32 bits are below 2^32/N, so every sample
 * holds all sparser ones. A sampled scan also keeps a sample of <i>positions</i>: each block draws
 * a level, which is at least k with chance 2^-k, and is kept if that reaches {@link
 * #positionLevel}.
 *
 * @param compress one distinct block in this many is compressed
 * @param index one distinct block in this many is indexed
 */
public record Sampling(long compress, long index) implements Serializable {
  public static final Sampling EXACT = new Sampling(1, 1);
  public static final long LIMIT = 1 << 24;

  private static final long SPARSE = 256;

  /** Only indexed blocks can be compressed, so the sparser sample decides. */
  public Sampling {
    require(
        Math.min(compress, index) >= 1 && Math.max(compress, index) <= LIMIT,
        "a sample takes one block in N, with N from 1 to %s",
        LIMIT);
    compress = Math.max(compress, index);
  }

  public boolean isExact() {
    return compress == 1;
  }

  /** The least last 32 bits, unsigned, that are outside a sample of one in {@code n}. */
  public static long sampleEnd(long n) {
    return (1L << 32) / n;
  }

  /** The chance that a fingerprint is in a sample of one in {@code n}. */
  public static double rate(long n) {
    return sampleEnd(n) * 0x1p-32;
  }

  /** Turns random bits into a number above 0 and up to 1. */
  public static double uniform(long bits) {
    return ((bits >>> 11) + 1) * 0x1p-53;
  }

  /** The finest sampling that both this and another hold. */
  public Sampling coarser(Sampling other) {
    return new Sampling(Math.max(compress, other.compress), Math.max(index, other.index));
  }

  /**
   * Positions are about as many as the compressed blocks. A sparse sample is there to save memory,
   * and a position takes twice that of an index entry, so it keeps half as many.
   */
  public int positionLevel() {
    return 63 - Long.numberOfLeadingZeros(compress) + (compress >= SPARSE ? 1 : 0);
  }
}
