package dev.dedupscan.internal.source.partition;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.filesystem.ExtSuperblock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes by which a file system or another user of a disk is known.
 *
 * @param type its name in blkid
 * @param doubt why it is counted whole, or null if it can be looked into
 */
record Signature(String type, long offset, String magic, @Nullable String doubt) {
  static final String LVM = "LVM2_member";

  static final String MD = "linux_raid_member";

  /** An ordinary file is judged by so many bytes, in one read. */
  private static final int HEAD_BYTES = 4096;

  /** All signatures near the start lie in so many bytes. */
  private static final int NEAR_BYTES = 68 * Sizes.KIB;

  private static final String ENCRYPTED = "it is encrypted";
  private static final String POOLED = "it is a member of an array, a pool or a cache";
  private static final String NOT_READ = "the free-space map of this type is not read";
  private static final String RAID_MAGIC = "\374\116\053\251";
  private static final int EXT_MAGIC_AT = 1080;

  /** Those that are counted whole come first, since they may show another through. */
  private static final List<Signature> NEAR_START =
      List.of(
          raid(0),
          raid(4096),
          new Signature("crypto_LUKS", 0, "LUKS\272\276", ENCRYPTED),
          new Signature("BitLocker", 3, "-FVE-FS-", ENCRYPTED),
          new Signature("bcache", 4120, "\306\205\163\366\116\032\105\312", POOLED),
          new Signature("zfs_member", 0x4014, "\0\0\0\7version", POOLED),
          new Signature("ceph_bluestore", 0, "bluestore block device", POOLED),
          new Signature("oracleasm", 32, "ORCLDISK", POOLED),
          new Signature("DM_snapshot_cow", 0, "SnAp\1\0", POOLED),
          new Signature("btrfs", 0x10040, "_BHRfS_M", NOT_READ),
          new Signature("bcachefs", 4120, "\306\205\163\366\146\316\220\251", NOT_READ),
          new Signature("ufs", 0x255C, "\124\031\001\000", NOT_READ),
          new Signature("ufs", 0x255C, "\000\001\031\124", NOT_READ),
          new Signature("ufs", 0x1055C, "\031\001\124\031", NOT_READ),
          new Signature("ufs", 0x1055C, "\031\124\001\031", NOT_READ),
          new Signature("gfs2", 0x10000, "\001\026\031\160", NOT_READ),
          new Signature("ocfs2", 0x2000, "OCFSV2", NOT_READ),
          new Signature("reiserfs", 0x10034, "ReIsEr", NOT_READ),
          new Signature("jfs", 0x8000, "JFS1", NOT_READ),
          new Signature("f2fs", 1024, "\020\040\365\362", NOT_READ),
          new Signature("apfs", 32, "NXSB\0", NOT_READ),
          new Signature("hfsplus", 1024, "H+\0\4", NOT_READ),
          new Signature("ReFS", 3, "ReFS\0\0\0\0", NOT_READ),
          new Signature("exfat", 3, "EXFAT   ", NOT_READ),
          new Signature("vfat", 82, "FAT32   ", NOT_READ),
          new Signature("vfat", 54, "FAT16   ", NOT_READ),
          new Signature("vfat", 54, "FAT12   ", NOT_READ),
          new Signature("swsuspend", 4086, "S1SUSPEND", "it holds a hibernated system"),
          new Signature("xfs", 0, "XFSB\0", null),
          new Signature("ntfs", 3, "NTFS    ", null),
          lvm(0),
          lvm(1),
          lvm(2),
          lvm(3),
          swap(4),
          swap(8),
          swap(16),
          swap(64));

  private static Signature raid(long offset) {
    return new Signature(MD, offset, RAID_MAGIC, POOLED);
  }

  private static Signature lvm(int sector) {
    return new Signature(LVM, 512L * sector, "LABELONE" + (char) sector + "\0\0\0", null);
  }

  private static Signature swap(int pageKib) {
    return new Signature("swap", pageKib * 1024L - 10, "SWAPSPACE2", null);
  }

  static ByteBuffer headOf(Content bytes) throws IOException {
    return Structures.read(bytes, 0, (int) Math.min(bytes.size(), HEAD_BYTES));
  }

  static boolean isAnyIn(ByteBuffer head) {
    return !in(head).isEmpty();
  }

  /** All that it has. More than one means that some are left from an earlier use. */
  static List<Signature> allOf(Content bytes) throws IOException {
    long size = bytes.size();
    List<Signature> found = new ArrayList<>();
    // RAID metadata of versions 0.90 and 1.0 lies at the end, so the start looks like a file
    // system.
    for (Signature far :
        List.of(
            raid((size & -0x10000) - 0x10000),
            raid(size - 0x2000 & -0x1000),
            new Signature("VMFS_volume_member", Sizes.MIB, "\015\320\001\300", POOLED))) {
      if (far.offset >= NEAR_BYTES && far.isIn(bytes)) {
        found.add(far);
      }
    }
    found.addAll(in(Structures.read(bytes, 0, (int) Math.min(size, NEAR_BYTES))));
    return found;
  }

  private boolean isIn(Content bytes) throws IOException {
    return offset + magic.length() <= bytes.size()
        && HeaderFields.has(Structures.read(bytes, offset, magic.length()), 0, magic);
  }

  private static List<Signature> in(ByteBuffer start) {
    List<Signature> found = new ArrayList<>();
    for (Signature each : NEAR_START) {
      if (each.offset + each.magic.length() <= start.limit()
          && HeaderFields.has(start, (int) each.offset, each.magic)) {
        found.add(each);
      }
    }
    String ext = ExtSuperblock.typeIn(start);
    if (ext != null) {
      found.add(new Signature(ext, EXT_MAGIC_AT, "\123\357", ext.equals("jbd") ? NOT_READ : null));
    }
    return found;
  }

  /** Boot loaders copy the header of FAT into an MBR, so it says nothing against a table. */
  boolean goesWithPartitionTable() {
    return type.equals("vfat");
  }
}
