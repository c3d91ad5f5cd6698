package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.Sizes;

/** What becomes of a file's last, short block. Files store the names of the constants. */
public enum Tail {
  /** It keeps its real length. */
  KEEP,
  /** It is padded with zeros to the block size. */
  PAD,
  /** A file of one block is padded to whole 512-byte sectors, any other tail to the block size. */
  ZFS,
  /**
   * As {@link #KEEP}, but it tells a <i>remainder</i> from a small whole file. A remainder is at
   * most one sector that follows other blocks, and Btrfs neither compresses nor inlines it.
   */
  BTRFS,
  /** As {@link #KEEP}, but what lies past its last 4 KiB boundary is not compressed. */
  CEPH,
  /** If it follows other chunks, it is padded to their least size. */
  LEAST;

  /**
   * Entries have no flag for a remainder, so the format pads one to this length. A block that
   * really has this length gets one more byte, which costs nothing: its last extent takes one raw
   * sector either way. Only {@link #paddedLength} and {@link #isRemainder} know of this.
   */
  private static final int BTRFS_REMAINDER = BtrfsCodec.EXTENT + 1;

  private static final int SECTOR = 512;

  /** The length, at most the block size, at which a block is hashed, compressed and stored. */
  public int paddedLength(int length, boolean wholeFile, Cut cut) {
    int blockSize = cut.blockSize();

    return switch (this) {
      case KEEP, CEPH -> length;
      case PAD -> blockSize;
      case LEAST -> wholeFile ? length : Math.max(length, cut.leastLength());
      case ZFS -> wholeFile ? (int) Math.min(blockSize, Sizes.roundUp(length, SECTOR)) : blockSize;
      case BTRFS -> Math.min(blockSize, btrfsLength(length, wholeFile));
    };
  }

  /** The start of a block that the codecs are given. */
  public int compressedLength(int paddedLength) {
    return this == CEPH ? paddedLength & -Chunking.AtHoles.SECTOR : paddedLength;
  }

  public boolean isRemainder(int paddedLength) {
    return this == BTRFS && paddedLength == BTRFS_REMAINDER;
  }

  private static int btrfsLength(int length, boolean wholeFile) {
    if (!wholeFile && length <= BtrfsCodec.SECTOR) {
      return BTRFS_REMAINDER;
    }
    return length == BTRFS_REMAINDER ? length + 1 : length;
  }
}
