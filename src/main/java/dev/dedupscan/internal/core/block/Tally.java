package dev.dedupscan.internal.core.block;

import org.jspecify.annotations.Nullable;

/**
 * A sum that no fold over distinct blocks could give, since it needs every block or its length
 * before padding. Each travels as the count of a reserved fingerprint, as empty blocks do.
 */
public enum Tally {
  /** Non-zero blocks, sampled or not. */
  DATA_BLOCKS(0),
  /** Their bytes, without padding. */
  DATA_BYTES(1),
  /** Blocks of any kind that were shorter than the block size before padding. */
  SHORT_BLOCKS(2),
  /** The bytes that the tail rule added to empty blocks. */
  EMPTY_PADDING(3),
  /**
   * The bytes of non-zero blocks that lie in sectors of zeros. Sectors have 4 KiB, and count from
   * the start of the input.
   */
  ZERO_SECTORS(4);

  private static final Tally[] ALL = values();

  /** From 0 up, with no gap. Saved scans store it. */
  public final int number;

  Tally(int number) {
    this.number = number;
  }

  /** The tally that a fingerprint stands for, if any. */
  public static @Nullable Tally of(long high, int low) {
    int number = low - Integer.MIN_VALUE;
    return high == BlockKind.EMPTY_HIGH && low < 0 && number < ALL.length ? ALL[number] : null;
  }

  /** The low word of its reserved fingerprint. */
  public int low() {
    return Integer.MIN_VALUE + number;
  }
}
