package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.Sizes;

/** What becomes of a file's last, short block. Saved scans store these names. */
public enum Tail {
  /** It keeps its real length. */
  KEEP,
  /** It is padded with zeros to the block size. */
  PAD,
  /** A file of one block is padded to whole 512-byte sectors, any other tail to the block size. */
  ZFS,
  /**
   * As {@link #KEEP}, but a remainder of at most one sector, which Btrfs neither compresses nor
   * inlines, is told from a small whole file by padding it to {@link #BTRFS_REMAINDER}.
   */
  BTRFS;

  /**
   * The length that marks a short remainder. A block that really has this length gets one more
   * byte, which changes nothing: its last piece takes one raw sector either way.
   */
  public static final int BTRFS_REMAINDER = BtrfsCodec.PIECE + 1;

  private static final int SECTOR = 512;

  /** The length, at most {@code blockSize}, at which a block is hashed, compressed and stored. */
  public int storedLength(int length, boolean wholeFile, int blockSize) {
    return switch (this) {
      case KEEP -> length;
      case PAD -> blockSize;
      case ZFS -> wholeFile ? (int) Math.min(blockSize, Sizes.roundUp(length, SECTOR)) : blockSize;
      case BTRFS -> Math.min(blockSize, btrfsLength(length, wholeFile));
    };
  }

  private static int btrfsLength(int length, boolean wholeFile) {
    if (!wholeFile && length <= BtrfsCodec.SECTOR) {
      return BTRFS_REMAINDER;
    }
    return length == BTRFS_REMAINDER ? length + 1 : length;
  }
}
