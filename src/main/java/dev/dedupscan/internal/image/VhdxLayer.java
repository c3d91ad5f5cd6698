package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.HeaderFields;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * A fixed or dynamic VHDX.
 *
 * @param blocksPerBitmap how many table entries for blocks come between two for sector bitmaps
 */
record VhdxLayer(ImageFile part, long size, long tableOffset, int blockBits, long blocksPerBitmap)
    implements Layer {
  private static final int AREA = 64 * Sizes.KIB;
  private static final int ENTRY = 32;
  private static final int ENTRY_LIMIT = 2047;
  private static final int HAS_PARENT = 2;
  private static final int FULLY_PRESENT = 6;

  // GUIDs in the order of their bytes on disk.
  private static final String BLOCK_TABLE = "6677c22d23f600429d64115e9bfd4a08";
  private static final String METADATA = "06a27c8b90479a4bb8fe575f050f886e";
  private static final String PARAMETERS = "3767a1ca36fa434db3b633f0aa44e76b";
  private static final String DISK_SIZE = "2442a52f1bcd7648b2115dbed83bf4b8";
  private static final String LOGICAL_SECTOR = "1dbf41816fa90947ba47f233a8faab5f";
  private static final String PHYSICAL_SECTOR = "c748a3cd5d4471449cc9e9885251c556";
  private static final String DISK_ID = "ab12cabee6b2234593efc309e000c746";
  private static final String PARENT_LOCATOR = "2d5fd3a80bb34d45abf7d3d84834ab0c";
  private static final Set<String> KNOWN =
      Set.of(
          BLOCK_TABLE,
          METADATA,
          PARAMETERS,
          DISK_SIZE,
          LOGICAL_SECTOR,
          PHYSICAL_SECTOR,
          DISK_ID,
          PARENT_LOCATOR);

  static Layer read(ImageFile part, OpenFiles files) throws IOException {
    checkHeader(part, files);
    ByteBuffer regions = checked(part, files, 3 * AREA, AREA, "regi");
    if (regions == null) {
      regions = checked(part, files, 4 * AREA, AREA, "regi");
    }
    if (regions == null) {
      throw part.damaged("both of its region tables fail their checksums");
    }
    Directory region = new Directory(part, regions, 16, regions.getInt(8));
    region.refuseUnknown(28, 1);
    long metadataAt = regions.getLong(region.find(METADATA) + 16);
    ByteBuffer items = little(part, files, metadataAt, AREA);
    part.check(HeaderFields.has(items, 0, "metadata"), "its metadata table lacks its signature");
    Directory item = new Directory(part, items, ENTRY, items.getShort(10));
    item.refuseUnknown(24, 4);
    ByteBuffer parameters = little(part, files, metadataAt + item.offsetOf(PARAMETERS), 8);
    if ((parameters.getInt(4) & HAS_PARENT) != 0) {
      throw part.unsupported("a differencing VHDX");
    }
    int blockSize = parameters.getInt(0);
    int sector = little(part, files, metadataAt + item.offsetOf(LOGICAL_SECTOR), 4).getInt();
    part.check(
        blockSize >= Sizes.MIB
            && blockSize <= 256 * Sizes.MIB
            && Integer.bitCount(blockSize) == 1
            && (sector == 512 || sector == 4096),
        "its block size or sector size is invalid");
    long stated = little(part, files, metadataAt + item.offsetOf(DISK_SIZE), 8).getLong();
    long size = Layer.checkedSize(part, stated, 1);
    long blocksPerBitmap = ((long) sector << 23) / blockSize;
    long lastBlock = (size - 1) / blockSize;
    long tableBytes = (lastBlock + lastBlock / blocksPerBitmap + 1) * Long.BYTES;
    int table = region.find(BLOCK_TABLE);
    long tableOffset = regions.getLong(table + 16);
    part.check(
        tableOffset % Sizes.MIB == 0
            && tableBytes <= Integer.toUnsignedLong(regions.getInt(table + 24)),
        "its block table is misplaced or does not fit its size");
    files.require(part, tableOffset, tableBytes, "the block table");
    return new VhdxLayer(
        part, size, tableOffset, Integer.numberOfTrailingZeros(blockSize), blocksPerBitmap);
  }

  private static void checkHeader(ImageFile part, OpenFiles files) throws IOException {
    ByteBuffer header = checked(part, files, AREA, 4096, "head");
    ByteBuffer second = checked(part, files, 2 * AREA, 4096, "head");
    if (header == null
        || (second != null && Long.compareUnsigned(second.getLong(8), header.getLong(8)) > 0)) {
      header = second;
    }
    if (header == null) {
      throw part.damaged("both of its headers fail their checksums");
    }
    if (header.getShort(66) != 1) {
      throw part.unsupported("VHDX version " + header.getShort(66));
    }
    if ((header.getLong(48) | header.getLong(56)) != 0) {
      throw part.refused("is in use or was not closed cleanly, so its log may hold newer tables");
    }
  }

  /** A structure that is kept twice, or null if this copy is invalid. */
  private static @Nullable ByteBuffer checked(
      ImageFile part, OpenFiles files, long offset, int length, String signature)
      throws IOException {
    ByteBuffer bytes = little(part, files, offset, length);
    int stated = bytes.getInt(4);
    CRC32C crc = new CRC32C();
    crc.update(bytes.putInt(4, 0));
    return HeaderFields.has(bytes, 0, signature) && stated == (int) crc.getValue() ? bytes : null;
  }

  private static ByteBuffer little(ImageFile part, OpenFiles files, long offset, int length)
      throws IOException {
    return files.structure(part, offset, length, "its metadata").order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The region table or the metadata table: entries that each begin with a GUID. */
  private record Directory(ImageFile part, ByteBuffer bytes, int first, int count) {
    void refuseUnknown(int flagsAt, int required) throws ImageException {
      part.check(count >= 0 && count <= ENTRY_LIMIT, "a metadata table has too many entries");
      for (int at = first; at < first + count * ENTRY; at += ENTRY) {
        if ((bytes.getInt(at + flagsAt) & required) != 0 && !KNOWN.contains(guid(at))) {
          throw part.unsupported("a VHDX that requires the extension " + guid(at));
        }
      }
    }

    int find(String guid) throws ImageException {
      for (int at = first; at < first + count * ENTRY; at += ENTRY) {
        if (guid(at).equals(guid)) {
          return at;
        }
      }
      throw part.damaged("some of its required metadata is missing");
    }

    long offsetOf(String item) throws ImageException {
      return Integer.toUnsignedLong(bytes.getInt(find(item) + 16));
    }

    private String guid(int at) {
      return HeaderFields.guid(bytes, at);
    }
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    range.end = Layer.endOf(position, blockBits, 1);
    long block = position >> blockBits;
    long at = tableOffset + (block + block / blocksPerBitmap) * Long.BYTES;
    long entry = tables.littleEndianLong(part, at);
    long state = entry & 7;
    long offset = entry & -Sizes.MIB;
    // Not present, undefined, zero, unmapped, and unmapped as an early draft numbered it.
    if (state <= 3 || state == 5) {
      long most =
          Math.min(
              Layer.units(position, limit, blockBits), blocksPerBitmap - block % blocksPerBitmap);
      range.empty(
          true, Layer.endOf(position, blockBits, tables.equalEntries(part, at, Long.BYTES, most)));
    } else if (state == FULLY_PRESENT && offset > 0 && offset < 2 * SIZE_LIMIT) {
      range.stored(part, offset + (position & ((1L << blockBits) - 1)), range.end);
    } else {
      throw part.damaged("a block table entry is invalid");
    }
  }
}
