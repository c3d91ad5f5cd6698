package dev.dedupscan.internal.source.image;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A dynamic or differencing VHD. */
record VhdLayer(
    ImageFile part,
    long size,
    long tableOffset,
    int blockBits,
    Set<String> ids,
    @Nullable Base base)
    implements Layer {
  private static final int ID_AT = 68;
  private static final int LOCATOR_LIMIT = 4096;
  private static final int FIXED = 2;
  private static final int DYNAMIC = 3;
  private static final int DIFFERENCING = 4;
  private static final int SIZE_AT = 48;
  private static final int TYPE_AT = 60;
  private static final long UNALLOCATED = 0xFFFFFFFFL;

  /** A byte of a block's bitmap covers eight sectors. */
  private static final int BITMAP_BYTE_BITS = 12;

  /** A fixed VHD, whose guest bytes start the file. */
  private record Fixed(ImageFile part, long size, Set<String> ids) implements Layer {
    @Override
    public void locate(long position, long limit, TableCache tables, MappedRange range) {
      range.stored(part, position, size);
    }
  }

  static boolean isFooter(ByteBuffer sector) {
    return HeaderFields.has(sector, 0, "conectix\0");
  }

  static boolean endsFixedDisk(ByteBuffer footer, long fileSize) {
    return footer.getInt(TYPE_AT) == FIXED && footer.getLong(SIZE_AT) == fileSize - SECTOR;
  }

  static Layer read(ImageFile part, OpenFiles files) throws IOException {
    long footerAt = files.size(part) - SECTOR;
    ByteBuffer footer = files.structure(part, footerAt, SECTOR, "the footer");
    if (!isFooter(footer)
        || !checksumHolds(footer, 64)
        || part.isDevice() && !endsFixedDisk(footer, footerAt + SECTOR)) {
      footer = files.structure(part, 0, SECTOR, "the footer's copy");
      part.check(
          isFooter(footer) && checksumHolds(footer, 64) && footer.getInt(TYPE_AT) != FIXED,
          "it has no VHD footer with a valid checksum");
    }
    long size = Layer.checkedSize(part, footer.getLong(SIZE_AT), 1);
    int type = footer.getInt(TYPE_AT);
    if (type == FIXED && size > footerAt) {
      throw OpenFiles.pastEnd(part, "some of its data");
    }
    return switch (type) {
      case FIXED -> new Fixed(part, size, Layer.guidAt(footer, ID_AT));
      case DYNAMIC, DIFFERENCING -> readDynamic(part, files, size, footer);
      default -> throw part.unsupported("a VHD of type " + type);
    };
  }

  private static Layer readDynamic(ImageFile part, OpenFiles files, long size, ByteBuffer footer)
      throws IOException {
    ByteBuffer header = files.structure(part, footer.getLong(16), 1024, "the dynamic header");
    part.check(
        HeaderFields.has(header, 0, "cxsparse") && checksumHolds(header, 36),
        "its dynamic header fails its checksum");
    int blockSize = header.getInt(32);
    part.check(
        blockSize >= SECTOR && Integer.bitCount(blockSize) == 1, "its block size is invalid");
    int blockBits = Integer.numberOfTrailingZeros(blockSize);
    long blocks = Layer.units(0, size, blockBits);
    long tableOffset = header.getLong(16);
    part.check(
        blocks <= Integer.toUnsignedLong(header.getInt(28)) && tableOffset % Integer.BYTES == 0,
        "its block table is misplaced or does not fit its size");
    files.require(part, tableOffset, blocks * Integer.BYTES, "the block table");
    Base base = footer.getInt(TYPE_AT) == DIFFERENCING ? readBase(part, files, header) : null;
    return new VhdLayer(part, size, tableOffset, blockBits, Layer.guidAt(footer, ID_AT), base);
  }

  /** The header has a bare name, and up to eight locators with paths for different systems. */
  private static Base readBase(ImageFile part, OpenFiles files, ByteBuffer header)
      throws IOException {
    List<String> names = new ArrayList<>();
    for (int at = 576; at < 576 + 8 * 24; at += 24) {
      String code = HeaderFields.text(header, at, 4);
      int length = header.getInt(at + 8);
      if (code.matches("W2ru|W2ku|MacX") && length > 0 && length <= LOCATOR_LIMIT) {
        byte[] path =
            files.structure(part, header.getLong(at + 16), length, "the parent's path").array();
        names.add(
            code.equals("W2ru") ? 0 : names.size(),
            code.equals("MacX")
                ? new String(path, UTF_8).replaceFirst("^file://", "")
                : new String(path, UTF_16LE));
      }
    }
    names.add(new String(HeaderFields.bytes(header, 64, 512), UTF_16BE));
    List<Location> paths = new ArrayList<>();
    for (String padded : names) {
      String name = padded.substring(0, (padded + "\0").indexOf(0));
      if (!name.isEmpty()) {
        paths.add(part.reference(name));
      }
    }
    // XenServer gives a raw parent no identifier.
    Set<String> parent = Layer.guidAt(header, 40);
    return new Base(paths, parent.isEmpty() ? ImageFormat.RAW : null, parent);
  }

  private static boolean checksumHolds(ByteBuffer structure, int checksumAt) {
    int sum = 0;
    for (int i = 0; i < structure.limit(); i++) {
      if (i < checksumAt || i >= checksumAt + Integer.BYTES) {
        sum += Byte.toUnsignedInt(structure.get(i));
      }
    }
    return ~sum == structure.getInt(checksumAt);
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    range.end = Layer.endOf(position, blockBits, 1);
    long at = tableOffset + (position >> blockBits) * Integer.BYTES;
    long entry = tables.bigEndianInt(part, at);
    if (entry == UNALLOCATED) {
      int run =
          tables.equalEntries(part, at, Integer.BYTES, Layer.units(position, limit, blockBits));
      range.empty(false, Layer.endOf(position, blockBits, run));
      return;
    }
    part.check(entry != 0, "a block overlaps the header");
    long within = position & ((1L << blockBits) - 1);
    long bitsAt = entry * SECTOR + (within >> BITMAP_BYTE_BITS);
    int bits = tables.unsignedByte(part, bitsAt);
    long end = Sizes.roundUp(position + 1, SECTOR);
    if (blockBits >= BITMAP_BYTE_BITS && (bits == 0 || bits == 0xFF)) {
      long most = Layer.units(position, Math.min(limit, range.end), BITMAP_BYTE_BITS);
      end = Layer.endOf(position, BITMAP_BYTE_BITS, tables.equalEntries(part, bitsAt, 1, most));
    }
    if ((bits & (0x80 >> (within / SECTOR % 8))) == 0) {
      range.empty(false, end);
    } else {
      long bitmapBytes = Math.max(SECTOR, (1L << blockBits) >> BITMAP_BYTE_BITS);
      range.stored(part, entry * SECTOR + bitmapBytes + within, end);
    }
  }
}
