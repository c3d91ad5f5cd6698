package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The geometry of an ext2, ext3 or ext4 file system, and where it keeps its own blocks. */
public final class ExtSuperblock {
  private static final int OFFSET = 1024;
  private static final int BYTES = 1024;
  private static final int LARGEST_BLOCK_LOG = 6;

  /** With the usual 128 MiB groups, this many make 2 PiB. */
  private static final long GROUP_LIMIT = 1 << 24;

  private static final int UNMOUNTED = 1;
  private static final int HAS_ERRORS = 2;

  // Compatible features.
  private static final int HAS_JOURNAL = 0x4;
  private static final int TWO_BACKUPS = 0x200;

  // Incompatible features.
  private static final int NEEDS_RECOVERY = 0x4;
  private static final int IS_JOURNAL = 0x8;
  private static final int META_GROUPS = 0x10;
  private static final int WIDE = 0x80;
  private static final int STORED_SEED = 0x2000;
  private static final int INCOMPATIBLE_OF_EXT3 = 0x16;
  private static final int KNOWN_INCOMPATIBLE = 0x3F7D6;

  // Features that an older reader may ignore. Some of them change what a bitmap means.
  private static final int SPARSE_BACKUPS = 0x1;
  private static final int GROUP_CRC16 = 0x10;
  private static final int CLUSTERS = 0x200;
  private static final int METADATA_CRC = 0x400;
  private static final int READ_ONLY_OF_EXT3 = 0x7;
  private static final int KNOWN_READ_ONLY = 0x1F77F;

  final int blockBits;

  /** A bit of a bitmap stands for 2 to this power blocks. */
  final int clusterShift;

  final long blocks;
  final long firstBlock;
  final long blocksPerGroup;
  final int clustersPerGroup;
  final int descriptorBytes;
  final long inodeTableBlocks;

  private final ByteBuffer fields;
  private final int incompatible;
  private final int readOnly;

  /** The type as blkid names it, or null if these first bytes of a disk hold no superblock. */
  public static @Nullable String typeIn(ByteBuffer start) {
    if (start.limit() < OFFSET + BYTES) {
      return null;
    }
    ByteBuffer fields = start.slice(OFFSET, BYTES).order(ByteOrder.LITTLE_ENDIAN);
    // The magic has only two bytes, which one file in 65,536 has by chance.
    if (fields.getChar(56) != 0xEF53
        || Structures.unsignedInt(fields, 76) > 1
            && Structures.unsignedInt(fields, 24) > LARGEST_BLOCK_LOG) {
      return null;
    }
    if ((fields.getInt(96) & IS_JOURNAL) != 0) {
      return "jbd";
    }
    if ((fields.getInt(96) & ~INCOMPATIBLE_OF_EXT3 | fields.getInt(100) & ~READ_ONLY_OF_EXT3)
        != 0) {
      return "ext4";
    }
    return (fields.getInt(92) & HAS_JOURNAL) != 0 ? "ext3" : "ext2";
  }

  ExtSuperblock(Content bytes) throws IOException {
    fields = Structures.read(bytes, OFFSET, BYTES);
    incompatible = fields.getInt(96);
    readOnly = fields.getInt(100);
    check(
        !hasMetadataCrc() || crc(-1, fields.slice(0, BYTES - 4)) == fields.getInt(BYTES - 4),
        "its superblock fails its checksum");
    check(
        (incompatible & ~KNOWN_INCOMPATIBLE | readOnly & ~KNOWN_READ_ONLY) == 0,
        "it has features that are not known");
    check((fields.getChar(58) & HAS_ERRORS) == 0, "it is marked as having errors");
    boolean wide = (incompatible & WIDE) != 0;
    boolean clustered = (readOnly & CLUSTERS) != 0;
    int blockLog = fields.getInt(24);
    blockBits = 10 + blockLog;
    clusterShift = clustered ? fields.getInt(28) - blockLog : 0;
    blocks = Structures.unsignedInt(fields, 4) | (wide ? (long) fields.getInt(0x150) << 32 : 0);
    firstBlock = Structures.unsignedInt(fields, 20);
    blocksPerGroup = Structures.unsignedInt(fields, 32);
    clustersPerGroup = fields.getInt(clustered ? 36 : 32);
    descriptorBytes = wide ? fields.getChar(0xFE) : 32;
    check(
        blockLog >= 0
            && blockLog <= LARGEST_BLOCK_LOG
            && clusterShift >= 0
            && clusterShift <= 20
            && clustersPerGroup >= 32
            && clustersPerGroup <= 8 << blockBits
            && clustersPerGroup % 8 == 0
            && blocksPerGroup == (long) clustersPerGroup << clusterShift
            && firstBlock == (blockLog == 0 && !clustered ? 1 : 0)
            && blocks > firstBlock
            && descriptorBytes >= 32
            && descriptorBytes <= 1024
            && Integer.bitCount(descriptorBytes) == 1,
        "its superblock is damaged");
    check(blocks <= bytes.size() >> blockBits, "it is larger than the space that holds it");
    check(groups() <= GROUP_LIMIT, "it has more than the limit of 16 million groups");
    long inodesPerGroup = Structures.unsignedInt(fields, 40);
    check(
        groups() * inodesPerGroup == Structures.unsignedInt(fields, 0),
        "its superblock is damaged");
    int inodeBytes = fields.getInt(76) == 0 ? 128 : fields.getChar(88);
    inodeTableBlocks = Sizes.ceilDiv(inodesPerGroup * inodeBytes, 1L << blockBits);
  }

  boolean isClean() {
    return (fields.getChar(58) & UNMOUNTED) != 0 && (incompatible & NEEDS_RECOVERY) == 0;
  }

  boolean hasMetadataCrc() {
    return (readOnly & METADATA_CRC) != 0;
  }

  boolean hasGroupCrc16() {
    return (readOnly & GROUP_CRC16) != 0;
  }

  ByteBuffer uuid() {
    return fields.slice(104, 16);
  }

  int crcSeed() {
    return (incompatible & STORED_SEED) != 0 ? fields.getInt(0x270) : crc(-1, uuid());
  }

  static int crc(int seed, ByteBuffer bytes) {
    return Structures.seededCrc(new CRC32C(), seed, bytes);
  }

  private long groups() {
    return Sizes.ceilDiv(blocks - firstBlock, blocksPerGroup);
  }

  long firstBlockOf(long group) {
    return firstBlock + group * blocksPerGroup;
  }

  private int descriptorsPerBlock() {
    return (1 << blockBits) / descriptorBytes;
  }

  /** The blocks of descriptors that follow the superblock. Meta groups hold the later ones. */
  private long leadingDescriptorBlocks() {
    return (incompatible & META_GROUPS) != 0
        ? Structures.unsignedInt(fields, 0x104)
        : Sizes.ceilDiv(groups(), descriptorsPerBlock());
  }

  long descriptorOffset(long group) {
    long number = group / descriptorsPerBlock();
    long firstGroup = number * descriptorsPerBlock();
    long block =
        number < leadingDescriptorBlocks() || number == 0
            ? (OFFSET >> blockBits) + 1 + number
            : firstBlockOf(firstGroup) + (hasSuperblock(firstGroup) ? 1 : 0);
    return (block << blockBits) + (group - firstGroup) * descriptorBytes;
  }

  /** The blocks at the start of a group that hold copies of the superblock and of descriptors. */
  long backupBlocks(long group) {
    if (group / descriptorsPerBlock() < leadingDescriptorBlocks()) {
      return hasSuperblock(group) ? 1 + leadingDescriptorBlocks() + fields.getChar(0xCE) : 0;
    }
    long place = group % descriptorsPerBlock();
    return (hasSuperblock(group) ? 1L : 0)
        + (place <= 1 || place == descriptorsPerBlock() - 1 ? 1 : 0);
  }

  private boolean hasSuperblock(long group) {
    if ((fields.getInt(92) & TWO_BACKUPS) != 0) {
      return group == 0 || group == fields.getInt(0x24C) || group == fields.getInt(0x250);
    }
    return group == 0
        || (readOnly & SPARSE_BACKUPS) == 0
        || isPower(group, 3)
        || isPower(group, 5)
        || isPower(group, 7);
  }

  private static boolean isPower(long number, int base) {
    long rest = number;
    while (rest % base == 0) {
      rest /= base;
    }
    return rest == 1;
  }
}
