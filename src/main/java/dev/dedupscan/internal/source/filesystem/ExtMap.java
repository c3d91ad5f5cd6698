package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import com.google.common.math.LongMath;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.BitSet;

/**
 * The block bitmaps of ext2, ext3 and ext4. Each must match the free count in its group's
 * descriptor, and both must match their checksums where the file system has any.
 */
record ExtMap(ExtSuperblock geometry) implements AllocationMap {
  private static final int NOT_INITIALISED = 2;
  private static final int CHECKSUM_AT = 30;

  /** From this size on, a descriptor has the upper half of each field 32 bytes after the lower. */
  private static final int WIDE_DESCRIPTOR = 64;

  @Override
  public long size() {
    return geometry.blocks << geometry.blockBits;
  }

  @Override
  public boolean isClean() {
    return geometry.isClean();
  }

  private long groupOf(long offset) {
    return Math.max(0, (offset >> geometry.blockBits) - geometry.firstBlock)
        / geometry.blocksPerGroup;
  }

  @Override
  public long groupEnd(long offset) {
    return Math.min(size(), geometry.firstBlockOf(groupOf(offset) + 1) << geometry.blockBits);
  }

  @Override
  public Window window(Content bytes, long offset) throws IOException {
    long group = groupOf(offset);
    ByteBuffer descriptor =
        Structures.read(bytes, geometry.descriptorOffset(group), geometry.descriptorBytes);
    boolean checksummed = geometry.hasMetadataCrc() || geometry.hasGroupCrc16();
    check(
        !checksummed || checksum(group, descriptor) == descriptor.getChar(CHECKSUM_AT),
        "a group descriptor fails its checksum");
    long base = geometry.firstBlockOf(group) << geometry.blockBits;
    long end = groupEnd(offset);
    int unitBits = geometry.blockBits + geometry.clusterShift;
    int clusters = (int) Sizes.ceilDiv(end - base, 1L << unitBits);
    // A group that was never used has no bitmap yet, and holds only the file system's own blocks.
    BitSet own = ownClusters(group, descriptor);
    boolean unused = checksummed && (descriptor.getChar(18) & NOT_INITIALISED) != 0;
    BitSet used = (unused ? own : readBitmap(bytes, descriptor)).get(0, clusters);
    own.andNot(used);
    check(
        own.get(0, clusters).isEmpty() && clusters - used.cardinality() == count(descriptor, 12),
        "a block bitmap does not match its group");
    return new Window.OfBits(group == 0 ? 0 : base, end, base, unitBits, used);
  }

  private BitSet readBitmap(Content bytes, ByteBuffer descriptor) throws IOException {
    long block = block(descriptor, 0);
    check(block > 0 && block < geometry.blocks, "a block bitmap is misplaced");
    ByteBuffer bitmap =
        Structures.read(bytes, block << geometry.blockBits, geometry.clustersPerGroup / Byte.SIZE);
    if (geometry.hasMetadataCrc()) {
      int crc = ExtSuperblock.crc(geometry.crcSeed(), bitmap);
      check(
          (isWide() ? crc : (char) crc) == (int) count(descriptor, 24),
          "a block bitmap fails its checksum");
    }
    return BitSet.valueOf(bitmap);
  }

  /** The clusters of a group that hold backups, or its own bitmaps and inodes. */
  private BitSet ownClusters(long group, ByteBuffer descriptor) {
    BitSet own = new BitSet();
    long first = geometry.firstBlockOf(group);
    mark(own, 0, geometry.backupBlocks(group));
    mark(own, block(descriptor, 0) - first, 1);
    mark(own, block(descriptor, 4) - first, 1);
    mark(own, block(descriptor, 8) - first, geometry.inodeTableBlocks);
    return own;
  }

  private void mark(BitSet clusters, long block, long count) {
    long from = Math.max(0, block);
    long to = Math.min(geometry.blocksPerGroup, LongMath.saturatedAdd(block, count));
    if (from < to) {
      clusters.set(
          (int) (from >> geometry.clusterShift), (int) (to - 1 >> geometry.clusterShift) + 1);
    }
  }

  private boolean isWide() {
    return geometry.descriptorBytes >= WIDE_DESCRIPTOR;
  }

  private long block(ByteBuffer descriptor, int at) {
    return Structures.unsignedInt(descriptor, at)
        | (isWide() ? (long) descriptor.getInt(at + 32) << 32 : 0);
  }

  private long count(ByteBuffer descriptor, int at) {
    return descriptor.getChar(at) | (isWide() ? (long) descriptor.getChar(at + 32) << 16 : 0);
  }

  private char checksum(long group, ByteBuffer descriptor) {
    boolean modern = geometry.hasMetadataCrc();
    ByteBuffer covered =
        ByteBuffer.allocate(20 + descriptor.limit()).order(ByteOrder.LITTLE_ENDIAN);
    if (!modern) {
      covered.put(geometry.uuid());
    }
    covered.putInt((int) group).put(descriptor.slice(0, CHECKSUM_AT));
    if (modern) {
      covered.putChar('\0');
    }
    covered.put(descriptor.slice(32, descriptor.limit() - 32)).flip();
    return modern ? (char) ExtSuperblock.crc(geometry.crcSeed(), covered) : crc16(covered);
  }

  private static char crc16(ByteBuffer bytes) {
    int crc = 0xFFFF;
    while (bytes.hasRemaining()) {
      crc ^= Byte.toUnsignedInt(bytes.get());
      for (int bit = 0; bit < Byte.SIZE; bit++) {
        crc = crc >>> 1 ^ (crc & 1) * 0xA001;
      }
    }
    return (char) crc;
  }
}
