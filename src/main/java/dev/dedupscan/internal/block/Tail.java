package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.Sizes;

/** What becomes of a file's last, short block. Saved scans store these names. */
public enum Tail {
  /** It keeps its real length. */
  KEEP,
  /** It is padded with zeros to the block size. */
  PAD,
  /** A file of one block is padded to whole 512-byte sectors, any other tail to the block size. */
  ZFS;

  private static final int SECTOR = 512;

  /** The length, at most {@code blockSize}, at which a block is hashed, compressed and stored. */
  public int storedLength(int length, boolean wholeFile, int blockSize) {
    return switch (this) {
      case KEEP -> length;
      case PAD -> blockSize;
      case ZFS -> wholeFile ? (int) Math.min(blockSize, Sizes.roundUp(length, SECTOR)) : blockSize;
    };
  }
}
