package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/** An MBR with its logical partitions, or a GPT. */
record PartitionTable(int sectorBytes, List<Partition> partitions) {
  private static final int SMALL_SECTOR = 512;
  private static final int LARGE_SECTOR = 4096;
  private static final int PROTECTIVE = 0xEE;
  private static final int DYNAMIC_DISK = 0x42;
  private static final int SWAP = 0x82;
  private static final int LOGICAL_LIMIT = 256;
  private static final int GPT_LIMIT = Sizes.MIB;

  /** No partition reaches this sector, and no sum of such numbers overflows. */
  private static final long SECTOR_LIMIT = 1L << 48;

  // Type GUIDs, in the order of their bytes on disk.
  private static final String BIOS_BOOT = "4861682149646f6e744e656564454649";
  private static final String MICROSOFT_RESERVED = "16e3c9e35c0bb84d817df92df00215ae";
  private static final String LINUX_SWAP = "6dfd5706aba4c44384e50933c84b4f4f";
  private static final String DYNAMIC_DISK_DATA = "a0609baf3114624fbc683311714a69ad";

  /** What the type of a partition says of its content. */
  enum Use {
    FILES,
    SWAP,
    /** It holds no file system, and often starts at sector 34. */
    RESERVED,
    /** Windows may have spread its volumes over several of these. */
    DYNAMIC
  }

  /** Its start and end are in bytes, and may lie past the end of the disk. */
  record Partition(int number, long start, long end, Use use) {}

  private record Entry(int number, int type, long start, long length) {
    boolean isExtended() {
      return type == 0x05 || type == 0x0F || type == 0x85;
    }
  }

  static boolean startsIn(ByteBuffer head) {
    return head.limit() >= SMALL_SECTOR && !entries(head).isEmpty();
  }

  /** A disk with large sectors has its header past the head. */
  static boolean hasGptHeader(ByteBuffer head) {
    return head.limit() >= 2 * SMALL_SECTOR && HeaderFields.has(head, SMALL_SECTOR, "EFI PART");
  }

  /** Returns null if the disk, whose first bytes are {@code head}, has no table. */
  static @Nullable PartitionTable read(Content disk, ByteBuffer head) throws IOException {
    List<Entry> primaries = startsIn(head) ? entries(head) : List.of();
    if (primaries.stream().anyMatch(entry -> entry.type == PROTECTIVE)) {
      return readGpt(disk, hasGptHeader(head) ? SMALL_SECTOR : LARGE_SECTOR);
    }
    if (primaries.stream().noneMatch(entry -> entry.start < disk.size() / SMALL_SECTOR)) {
      return null;
    }
    return readMbr(disk, primaries, sectorOfMbr(disk, primaries));
  }

  /** An MBR does not say how large a sector is, so the size at which more is recognised wins. */
  private static int sectorOfMbr(Content disk, List<Entry> primaries) throws IOException {
    if (primaries.stream()
        .anyMatch(entry -> entry.start + entry.length > disk.size() / LARGE_SECTOR)) {
      return SMALL_SECTOR;
    }
    int lead = 0;
    for (Entry entry : primaries) {
      lead += isRecognised(disk, entry, LARGE_SECTOR) ? 1 : 0;
      lead -= isRecognised(disk, entry, SMALL_SECTOR) ? 1 : 0;
    }
    return lead > 0 ? LARGE_SECTOR : SMALL_SECTOR;
  }

  private static boolean isRecognised(Content disk, Entry entry, int sector) throws IOException {
    Content bytes = Mapping.linear(entry.start * sector, entry.length * sector).view(disk);
    ByteBuffer head = Signature.headOf(bytes);
    return entry.isExtended() ? !entries(head).isEmpty() : Signature.isAnyIn(head);
  }

  private static PartitionTable readMbr(Content disk, List<Entry> primaries, int sector)
      throws IOException {
    PartitionTable table = new PartitionTable(sector, new ArrayList<>());
    for (Entry entry : primaries) {
      if (entry.isExtended()) {
        table.addLogicals(disk, entry);
      } else {
        table.add(entry.number, entry.start, entry.length, useOf(entry));
      }
    }
    return table;
  }

  private static Use useOf(Entry entry) {
    return entry.type == DYNAMIC_DISK ? Use.DYNAMIC : entry.type == SWAP ? Use.SWAP : Use.FILES;
  }

  /** The used entries of a boot record, or none if any is implausible, as boot code would be. */
  private static List<Entry> entries(ByteBuffer record) {
    if (!hasBootSignature(record)) {
      return List.of();
    }
    List<Entry> entries = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      int at = 446 + 16 * i;
      int type = Byte.toUnsignedInt(record.get(at + 4));
      long start = Structures.unsignedInt(record, at + 8);
      long length = Structures.unsignedInt(record, at + 12);
      if ((record.get(at) & 0x7F) != 0 || type != 0 && length != 0 && start == 0) {
        return List.of();
      }
      if (type != 0 && length != 0) {
        entries.add(new Entry(i + 1, type, start, length));
      }
    }
    return entries;
  }

  private static boolean hasBootSignature(ByteBuffer record) {
    return record.getShort(510) == (short) 0xAA55;
  }

  private void addLogicals(Content disk, Entry extended) throws IOException {
    int number = 5;
    Set<Long> seen = new HashSet<>();
    for (Long next = extended.start; next != null; ) {
      long sector = next;
      next = null;
      check(seen.add(sector), "its chain of logical partitions forms a loop");
      check(seen.size() <= LOGICAL_LIMIT, "it has more than the limit of 256 logical partitions");
      ByteBuffer record = Structures.read(disk, sector * sectorBytes, SMALL_SECTOR);
      check(
          hasBootSignature(record) || sector == extended.start,
          "its chain of logical partitions is broken");
      for (Entry entry : entries(record)) {
        if (entry.isExtended()) {
          next = extended.start + entry.start;
        } else {
          check(
              sector + entry.start + entry.length <= extended.start + extended.length,
              "a logical partition lies outside the extended one");
          add(number++, sector + entry.start, entry.length, useOf(entry));
        }
      }
    }
  }

  private static PartitionTable readGpt(Content disk, int sector) throws IOException {
    ByteBuffer header = Structures.read(disk, sector, SMALL_SECTOR);
    int length = header.getInt(12);
    check(
        HeaderFields.has(header, 0, "EFI PART")
            && length >= 92
            && length <= SMALL_SECTOR
            && Structures.crcWithout(new CRC32(), header.slice(0, length), 16) == header.getInt(16),
        "its GPT header is damaged");
    long first = header.getLong(72);
    int count = header.getInt(80);
    int width = header.getInt(84);
    check(
        first >= 2
            && first < SECTOR_LIMIT
            && count >= 0
            && width >= 128
            && (long) count * width <= GPT_LIMIT,
        "its GPT is misplaced, or longer than the limit of 1 MiB");
    ByteBuffer entries = Structures.read(disk, first * sector, count * width);
    CRC32 crc = new CRC32();
    crc.update(entries.duplicate());
    check((int) crc.getValue() == header.getInt(88), "its GPT fails its checksum");
    PartitionTable table = new PartitionTable(sector, new ArrayList<>());
    for (int i = 0; i < count; i++) {
      int at = i * width;
      if ((entries.getLong(at) | entries.getLong(at + 8)) != 0) {
        long start = entries.getLong(at + 32);
        long last = entries.getLong(at + 40);
        check(start > 0 && start <= last && last < SECTOR_LIMIT, "an entry of its GPT is invalid");
        Use use =
            switch (HeaderFields.guid(entries, at)) {
              case BIOS_BOOT, MICROSOFT_RESERVED -> Use.RESERVED;
              case LINUX_SWAP -> Use.SWAP;
              case DYNAMIC_DISK_DATA -> Use.DYNAMIC;
              default -> Use.FILES;
            };
        table.add(i + 1, start, last - start + 1, use);
      }
    }
    return table;
  }

  private void add(int number, long firstSector, long sectors, Use use) throws IOException {
    Partition added =
        new Partition(
            number, firstSector * sectorBytes, (firstSector + sectors) * sectorBytes, use);
    for (Partition other : partitions) {
      check(other.end <= added.start || added.end <= other.start, "its partitions overlap");
    }
    partitions.add(added);
  }

  boolean covers(long offset) {
    return partitions.stream().anyMatch(one -> one.start <= offset && offset < one.end);
  }
}
