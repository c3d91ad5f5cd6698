package dev.dedupscan.internal.source.image;

import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.google.common.collect.Sets;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** What the headers, region table and metadata of a VHDX say, once its log has been applied. */
final class VhdxMetadata {
  private static final int AREA = 64 * Sizes.KIB;
  private static final int ENTRY = 32;
  private static final int ENTRY_LIMIT = 2047;
  private static final int HAS_PARENT = 2;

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

  final ImageFile part;
  final long size;
  final long tableOffset;
  final int blockBits;
  final int sectorBits;

  /** How many table entries for blocks come between two for sector bitmaps. */
  final long blocksPerBitmap;

  final Set<String> ids;
  final Layer.@Nullable Base base;

  VhdxMetadata(ImageFile file, OpenFiles files) throws IOException {
    ByteBuffer header = currentHeader(file, files);
    VhdxLog log = VhdxLog.read(file, files, header);
    part = log == null ? file : file.with(log);
    ids = Layer.guidAt(header, 32);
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
    int blockSize = parameters.getInt(0);
    int sector = little(part, files, metadataAt + item.offsetOf(LOGICAL_SECTOR), 4).getInt();
    part.check(
        blockSize >= Sizes.MIB
            && blockSize <= 256 * Sizes.MIB
            && Integer.bitCount(blockSize) == 1
            && (sector == 512 || sector == 4096),
        "its block size or sector size is invalid");
    blockBits = Integer.numberOfTrailingZeros(blockSize);
    sectorBits = Integer.numberOfTrailingZeros(sector);
    blocksPerBitmap = ((long) sector << 23) / blockSize;
    size =
        Layer.checkedSize(
            part, little(part, files, metadataAt + item.offsetOf(DISK_SIZE), 8).getLong(), 1);
    long lastBlock = (size - 1) / blockSize;
    long entries = lastBlock + lastBlock / blocksPerBitmap + 1;
    if ((parameters.getInt(4) & HAS_PARENT) != 0) {
      int length = items.getInt(item.find(PARENT_LOCATOR) + 20);
      part.check(length >= 20 && length <= Sizes.MIB, "its parent locator has an invalid length");
      base =
          readBase(part, little(part, files, metadataAt + item.offsetOf(PARENT_LOCATOR), length));
      entries = Sizes.roundUp(entries, blocksPerBitmap + 1);
    } else {
      base = null;
    }
    int table = region.find(BLOCK_TABLE);
    tableOffset = regions.getLong(table + 16);
    part.check(
        tableOffset % Sizes.MIB == 0
            && entries * Long.BYTES <= Structures.unsignedInt(regions, table + 24),
        "its block table is misplaced or does not fit its size");
    files.require(part, tableOffset, entries * Long.BYTES, "the block table");
  }

  private static ByteBuffer currentHeader(ImageFile part, OpenFiles files) throws IOException {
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
    return header;
  }

  /** The locator is a short list of keys and values. */
  private static Layer.Base readBase(ImageFile part, ByteBuffer locator) throws ImageException {
    int end = 20 + 12 * locator.getChar(18);
    part.check(end <= Math.min(locator.limit(), 1024), "its parent locator has too many entries");
    Map<String, String> values = new HashMap<>();
    for (int at = 20; at < end; at += 12) {
      values.put(
          text(part, locator, locator.getInt(at), locator.getChar(at + 8)),
          text(part, locator, locator.getInt(at + 4), locator.getChar(at + 10)));
    }
    List<Location> names = new ArrayList<>();
    for (String key : List.of("relative_path", "absolute_win32_path", "volume_path")) {
      String name = values.getOrDefault(key, "");
      if (!name.isEmpty()) {
        names.add(part.reference(name));
      }
    }
    Set<String> parent =
        Sets.union(
            Layer.guid(values.getOrDefault("parent_linkage", "")),
            Layer.guid(values.getOrDefault("parent_linkage2", "")));
    part.check(!parent.isEmpty(), "its parent locator has no identifier");
    return new Layer.Base(names, ImageFormat.VHDX, Set.copyOf(parent));
  }

  private static String text(ImageFile part, ByteBuffer locator, int at, int length)
      throws ImageException {
    part.check(at >= 0 && at <= locator.limit() - length, "its parent locator is invalid");
    return new String(HeaderFields.bytes(locator, at, length), UTF_16LE);
  }

  /** A structure that is kept twice, or null if this copy is invalid. */
  private static @Nullable ByteBuffer checked(
      ImageFile part, OpenFiles files, long offset, int length, String signature)
      throws IOException {
    ByteBuffer bytes = little(part, files, offset, length);
    return HeaderFields.has(bytes, 0, signature)
            && bytes.getInt(4) == Structures.crcWithout(new CRC32C(), bytes, 4)
        ? bytes
        : null;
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
}
