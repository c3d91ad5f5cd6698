package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A disk or partition that belongs to LVM2.
 *
 * @param start where it lies in the region that holds it
 * @param id its identifier, without dashes
 * @param metadata its copy of the volume group's text, or null if it keeps none
 */
record PhysicalVolume(
    String place, long start, long size, String id, @Nullable LvmSection metadata) {
  private static final int SECTOR = 512;
  private static final int CRC_SEED = 0xF597A6CF;
  private static final int ID_BYTES = 32;
  private static final int AREA_BYTES = 16;
  private static final int IGNORED = 1;
  private static final int TEXT_LIMIT = 4 * Sizes.MIB;

  /** Reads the volume whose label lies {@code labelAt} bytes into it. */
  static PhysicalVolume read(String place, Content outer, long start, long size, long labelAt)
      throws IOException {
    Content bytes = Mapping.linear(start, size).view(outer);
    ByteBuffer label = Structures.read(bytes, labelAt, SECTOR);
    int header = label.getInt(20);
    check(
        crc(label.slice(20, SECTOR - 20)) == label.getInt(16)
            && HeaderFields.has(label, 24, "LVM2 001")
            && header >= 32
            && header <= SECTOR - ID_BYTES,
        "its LVM label is damaged");
    // The areas for data are listed first, then those for metadata. Each list ends in a zero.
    LvmSection metadata = null;
    int list = 0;
    for (int at = header + ID_BYTES + Long.BYTES; list < 2 && metadata == null; at += AREA_BYTES) {
      check(at + AREA_BYTES <= SECTOR, "its LVM label is damaged");
      if (label.getLong(at) == 0) {
        list++;
      } else if (list == 1) {
        metadata = readMetadata(bytes, label.getLong(at));
      }
    }
    return new PhysicalVolume(
        place, start, size, HeaderFields.text(label, header, ID_BYTES), metadata);
  }

  private static @Nullable LvmSection readMetadata(Content bytes, long areaAt) throws IOException {
    ByteBuffer header = Structures.read(bytes, areaAt, SECTOR);
    check(
        crc(header.slice(4, SECTOR - 4)) == header.getInt(0)
            && HeaderFields.has(header, 4, " LVM2 x[5A%r0N*>"),
        "the header of its LVM metadata is damaged");
    long areaBytes = header.getLong(32);
    long offset = header.getLong(40);
    long length = header.getLong(48);
    if (offset == 0 || (header.getInt(60) & IGNORED) != 0) {
      return null;
    }
    check(
        offset >= SECTOR && offset < areaBytes && length >= Integer.BYTES && length <= TEXT_LIMIT,
        "its LVM metadata is misplaced, or longer than the limit of 4 MiB");
    // The area is a ring, in which the text may go on right after the header.
    int first = (int) Math.min(length, areaBytes - offset);
    ByteBuffer text = ByteBuffer.allocate((int) length);
    text.put(Structures.read(bytes, areaAt + offset, first));
    text.put(Structures.read(bytes, areaAt + SECTOR, text.remaining())).flip();
    check(crc(text) == header.getInt(56), "its LVM metadata fails its checksum");
    LvmSection all = LvmSection.parse(HeaderFields.text(text, 0, text.limit()));
    check(all.sections.size() == 1, "its LVM metadata describes no volume group");
    return all;
  }

  private static int crc(ByteBuffer bytes) {
    return Structures.seededCrc(new CRC32(), CRC_SEED, bytes);
  }

  Region countedWhole(String doubt) {
    return Region.undivided(place, Mapping.linear(start, size), Signature.LVM, doubt);
  }
}
