package dev.dedupscan.internal.source.partition;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads from one device of a Btrfs whether the file system keeps its data on several devices at
 * once.
 */
final class BtrfsChunks {
  private static final int SUPERBLOCK_AT = 0x10000;
  private static final int SYSTEM_CHUNKS_AT = 0x32b;
  private static final int KEY_BYTES = 17;
  private static final int CHUNK_BYTES = 48;
  private static final int STRIPE_BYTES = 32;
  private static final int NODE_HEADER = 101;
  private static final int DEPTH_LIMIT = 8;
  private static final byte CHUNK_ITEM = (byte) 228;

  // The flags of a chunk.
  private static final long DATA = 1;
  private static final long RAID10 = 0x40;
  private static final long MIRRORED = 0x10 | RAID10 | 0x200 | 0x400;
  private static final long STRIPED = 0x8 | RAID10 | 0x80 | 0x100;

  private final Content device;
  private final ByteBuffer superblock;
  private final long id;

  private BtrfsChunks(Content device) throws IOException {
    this.device = device;
    superblock = Structures.read(device, SUPERBLOCK_AT, 4096);
    id = superblock.getLong(0xc9);
  }

  /** Null for a file system on one device. */
  static @Nullable MirrorLeg legOf(Content device) throws IOException {
    BtrfsChunks chunks = new BtrfsChunks(device);
    ByteBuffer block = chunks.superblock;
    return block.getLong(0x88) < 2
        ? null
        : new MirrorLeg(
            SplitMix.of(block.getLong(0x20), block.getLong(0x28)),
            chunks.id,
            chunks.hasMirroredData(),
            "the mounted Btrfs");
  }

  /**
   * The newest chunks decide, which are in the last leaf of the chunk tree. That need not lie on
   * this device.
   */
  private boolean hasMirroredData() throws IOException {
    ByteBuffer node = node(superblock.getLong(0x58));
    for (int depth = 0; node != null && node.get(100) > 0 && depth < DEPTH_LIMIT; depth++) {
      node = node(node.getLong(NODE_HEADER + (node.getInt(96) - 1) * (KEY_BYTES + 16) + KEY_BYTES));
    }
    if (node == null) {
      // The tree is not read where it is striped. Under RAID 10, the data is nearly always kept in
      // the same way.
      return (superblock.getLong(SYSTEM_CHUNKS_AT + KEY_BYTES + 24) & RAID10) != 0;
    }
    for (int item = 0; item < node.getInt(96); item++) {
      int at = NODE_HEADER + item * (KEY_BYTES + 8);
      long flags =
          node.get(at + 8) == CHUNK_ITEM
              ? node.getLong(NODE_HEADER + node.getInt(at + KEY_BYTES) + 24)
              : 0;
      if ((flags & DATA) != 0 && (flags & MIRRORED) != 0) {
        return true;
      }
    }
    return false;
  }

  /** A node of the chunk tree, or null unless this device has a plain copy of it. */
  private @Nullable ByteBuffer node(long address) throws IOException {
    int nodeBytes = superblock.getInt(0x94);
    Structures.check(
        nodeBytes > NODE_HEADER && nodeBytes <= 64 * Sizes.KIB, "its superblock is damaged");
    for (int at = SYSTEM_CHUNKS_AT; at < SYSTEM_CHUNKS_AT + superblock.getInt(0xa0); ) {
      long offset = address - superblock.getLong(at + 9);
      int chunk = at + KEY_BYTES;
      at = chunk + CHUNK_BYTES + superblock.getChar(chunk + 44) * STRIPE_BYTES;
      boolean holds =
          offset >= 0
              && offset < superblock.getLong(chunk)
              && (superblock.getLong(chunk + 24) & STRIPED) == 0;
      for (int stripe = chunk + CHUNK_BYTES; holds && stripe < at; stripe += STRIPE_BYTES) {
        if (superblock.getLong(stripe) == id) {
          return Structures.read(device, superblock.getLong(stripe + 8) + offset, nodeBytes);
        }
      }
    }
    return null;
  }
}
