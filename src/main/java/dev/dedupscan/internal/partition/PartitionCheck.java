package dev.dedupscan.internal.partition;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.HeaderFields;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.util.Sizes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;

/** Finds partitions that start off a 4 KiB boundary, where equal files make unequal blocks. */
public final class PartitionCheck {
  private static final int SECTOR = 512;
  private static final int SECTORS_PER_BLOCK = 8;
  private static final int PROTECTIVE = 0xEE;
  private static final int LOGICAL_LIMIT = 256;
  private static final int LISTED_LIMIT = 4;
  private static final int BTRFS_MAGIC_AT = 0x10040;

  /** BIOS boot and Microsoft reserved partitions hold no file system, and often start at 34. */
  private static final Set<String> WITHOUT_FILES =
      Set.of("4861682149646f6e744e656564454649", "16e3c9e35c0bb84d817df92df00215ae");

  private final Content disk;
  private final long sectors;
  private final List<String> misaligned = new ArrayList<>();

  private record Entry(int number, int type, long start, long length) {
    boolean isExtended() {
      return type == 0x05 || type == 0x0F || type == 0x85;
    }
  }

  private PartitionCheck(Content disk) {
    this.disk = disk;
    sectors = disk.size() / SECTOR;
  }

  /** Adds one note if the disk has misaligned partitions, and says whether it has an MBR or GPT. */
  public static boolean inspect(String name, Content disk, Findings findings) {
    PartitionCheck check = new PartitionCheck(disk);
    boolean partitioned;
    try {
      partitioned = check.readMbr();
    } catch (IOException leftToTheScan) {
      partitioned = !check.misaligned.isEmpty();
    }
    List<String> found = check.misaligned;
    if (!found.isEmpty()) {
      int listed = Math.min(found.size(), LISTED_LIMIT);
      findings.note(
          NoteKind.MISALIGNED_PARTITION,
          "%s is not aligned to 4 KiB (%s%s), which hides duplicates. Scan the partitions"
              + " themselves to see what aligning them would save.",
          name,
          String.join(", ", found.subList(0, listed)),
          listed < found.size() ? " and " + (found.size() - listed) + " more" : "");
    }
    return partitioned;
  }

  /** Whether a disk without partitions starts with a common file system, or with LVM. */
  public static boolean holdsFileSystem(Content disk) {
    try {
      ByteBuffer head = new PartitionCheck(disk).read(0, BTRFS_MAGIC_AT + SECTOR);
      // The first is ext2, 3 or 4, and the second the boot sector of FAT or NTFS.
      return head.getShort(1080) == (short) 0xEF53
          || head.getShort(510) == (short) 0xAA55
          || HeaderFields.has(head, 0, "XFSB")
          || HeaderFields.has(head, SECTOR, "LABELONE")
          || HeaderFields.has(head, BTRFS_MAGIC_AT, "_BHRfS_M");
    } catch (IOException leftToTheScan) {
      return false;
    }
  }

  private boolean readMbr() throws IOException {
    List<Entry> primaries = entries(0);
    if (primaries.stream().anyMatch(entry -> entry.type == PROTECTIVE)) {
      readGpt();
      return true;
    }
    for (Entry entry : primaries) {
      for (Entry other : primaries) {
        if (other.number != entry.number
            && other.start >= entry.start
            && other.start < entry.start + entry.length) {
          return false;
        }
      }
    }
    for (Entry entry : primaries) {
      if (entry.isExtended()) {
        readLogicals(entry.start);
      } else {
        check(entry.number, entry.start);
      }
    }
    return !primaries.isEmpty();
  }

  /** The used entries of a boot record, or none if any is implausible, as boot code would be. */
  private List<Entry> entries(long sector) throws IOException {
    if (sector >= sectors) {
      return List.of();
    }
    ByteBuffer record = read(sector, SECTOR);
    if (record.getShort(510) != (short) 0xAA55) {
      return List.of();
    }
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      int at = 446 + 16 * i;
      int type = Byte.toUnsignedInt(record.get(at + 4));
      long start = Integer.toUnsignedLong(record.getInt(at + 8));
      long length = Integer.toUnsignedLong(record.getInt(at + 12));
      if ((record.get(at) & 0x7F) != 0
          || (type != 0 && (start == 0 || start >= sectors || length == 0))) {
        return List.of();
      }
      if (type != 0) {
        entries.add(new Entry(i + 1, type, start, length));
      }
    }
    return entries;
  }

  private void readLogicals(long extendedStart) throws IOException {
    Set<Long> seen = new HashSet<>();
    int number = 5;
    for (long next = extendedStart; seen.size() < LOGICAL_LIMIT && seen.add(next); ) {
      long record = next;
      for (Entry entry : entries(record)) {
        if (entry.isExtended()) {
          next = extendedStart + entry.start;
        } else {
          check(number++, record + entry.start);
        }
      }
    }
  }

  /** A disk with 4 KiB sectors has no header in the second 512 bytes, and cannot be misaligned. */
  private void readGpt() throws IOException {
    ByteBuffer header = read(1, SECTOR);
    long tableSector = header.getLong(72);
    int count = header.getInt(80);
    int width = header.getInt(84);
    if (!HeaderFields.has(header, 0, "EFI PART")
        || tableSector < 2
        || tableSector >= sectors
        || count < 0
        || width < 128
        || (long) count * width > Sizes.MIB) {
      return;
    }
    ByteBuffer table = read(tableSector, count * width);
    CRC32 crc = new CRC32();
    crc.update(table.rewind());
    if ((int) crc.getValue() != header.getInt(88)) {
      return;
    }
    for (int i = 0; i < count; i++) {
      int at = i * width;
      boolean used = (table.getLong(at) | table.getLong(at + 8)) != 0;
      if (used && !WITHOUT_FILES.contains(HeaderFields.guid(table, at))) {
        check(i + 1, table.getLong(at + 32));
      }
    }
  }

  private void check(int number, long start) {
    if (start % SECTORS_PER_BLOCK != 0) {
      misaligned.add("partition " + number + " starts at sector " + start);
    }
  }

  private ByteBuffer read(long sector, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    while (bytes.hasRemaining()) {
      if (disk.read(bytes, sector * SECTOR + bytes.position()) < 0) {
        throw new EOFException();
      }
    }
    return bytes;
  }
}
