package dev.dedupscan.internal.core.block;

/**
 * Tells data from empty space.
 *
 * <p>Empty blocks are never hashed. They enter the index under reserved fingerprints, whose high
 * word is 0 and whose low word holds length and kind. So they are counted per volume, spilled,
 * saved and merged like any other block, and a storage target that stores zeros can see them.
 */
public enum BlockKind {
  /** At least one byte is not zero. */
  DATA,
  /** All zeros, at least one of them read rather than implied by a hole. */
  ZERO,
  /** Wholly inside a hole, or an unallocated part of a disk image. */
  HOLE;

  /** The high word of every reserved fingerprint. No digest is allowed to have it. */
  public static final long EMPTY_HIGH = 0;

  public static BlockKind of(long high, int low) {
    if (high != EMPTY_HIGH) {
      return DATA;
    }
    return (low & 1) == 0 ? ZERO : HOLE;
  }

  /** The low word of the reserved fingerprint for an empty block of this kind. */
  public int emptyLow(int length) {
    return length << 1 | (this == HOLE ? 1 : 0);
  }
}
