package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** One sparse, stream-optimized or vmfsSparse VMDK extent. */
final class VmdkSparseLayer implements Layer {
  /** A compressed grain's sector number and length, which come before its data. */
  static final int GRAIN_HEADER = 12;

  static final String HOSTED_MAGIC = "KDMV";
  static final String VMFS_MAGIC = "COWD";

  private static final int VMFS_TABLE_BITS = 12;
  private static final int NEWLINE_TEST = 1;
  private static final int ZEROED_GRAINS = 1 << 2;
  private static final int COMPRESSED = 1 << 16;
  private static final int MARKERS = 1 << 17;
  private static final int DIRECTORY_AT = 56;
  private static final long DIRECTORY_IN_FOOTER = -1;

  private final ImageFile part;
  private final long size;
  private final int grainBits;
  private final int tableReachBits;
  private final long directoryOffset;
  private final boolean zeroedGrains;
  private final boolean compressed;
  private final long descriptorOffset;
  private final long descriptorLength;

  VmdkSparseLayer(ImageFile part, OpenFiles files) throws IOException {
    this.part = part;
    ByteBuffer header = header(files, 0);
    if (header.getLong(DIRECTORY_AT) == DIRECTORY_IN_FOOTER) {
      header = header(files, files.size(part) - 2 * SECTOR);
    }
    int version = header.getInt(4);
    int flags = header.getInt(8);
    if (version < 1 || version > 3) {
      throw part.unsupported("VMDK version " + Integer.toUnsignedString(version));
    }
    part.check(
        (flags & NEWLINE_TEST) == 0 || HeaderFields.has(header, 73, "\n \r\n"),
        "its line ends were converted, as by a transfer in text mode");
    zeroedGrains = (flags & ZEROED_GRAINS) != 0;
    compressed = (flags & COMPRESSED) != 0 || header.getShort(77) != 0;
    if (compressed && ((flags & MARKERS) == 0 || header.getShort(77) != 1)) {
      throw part.unsupported("a VMDK compressed in another way than streamOptimized");
    }
    size = Layer.checkedSize(part, header.getLong(12), SECTOR);
    long grain = Layer.checkedSize(part, header.getLong(20), SECTOR);
    int tableEntries = header.getInt(44);
    part.check(
        Long.bitCount(grain) == 1
            && grain <= (compressed ? 2 * Sizes.MIB : Sizes.GIB)
            && tableEntries >= 1
            && tableEntries <= 512
            && Integer.bitCount(tableEntries) == 1,
        "the size of its grains or grain tables is invalid");
    grainBits = Long.numberOfTrailingZeros(grain);
    tableReachBits = grainBits + Integer.numberOfTrailingZeros(tableEntries);
    descriptorOffset = Layer.checkedSize(part, header.getLong(28), SECTOR);
    descriptorLength = Layer.checkedSize(part, header.getLong(36), SECTOR);
    directoryOffset = Layer.checkedSize(part, header.getLong(DIRECTORY_AT), SECTOR);
    part.check(directoryOffset != 0 || size <= 0, "it has no grain directory");
    long directoryBytes = Layer.units(0, size, tableReachBits) * Integer.BYTES;
    files.require(part, directoryOffset, directoryBytes, "the grain directory");
  }

  /**
   * The extent of an ESXi snapshot on VMFS 5 or NFS, which has the same tables under another
   * header.
   */
  static VmdkSparseLayer readVmfs(ImageFile part, OpenFiles files) throws IOException {
    ByteBuffer header =
        files.structure(part, 0, SECTOR, "the header").order(ByteOrder.LITTLE_ENDIAN);
    if (header.getInt(4) != 1) {
      throw part.unsupported("a vmfsSparse extent of version " + Structures.unsignedInt(header, 4));
    }
    VmdkSparseLayer layer = new VmdkSparseLayer(part, header);
    long entries = Layer.units(0, layer.size, layer.tableReachBits);
    part.check(
        layer.directoryOffset > 0 && entries <= Structures.unsignedInt(header, 24),
        "its grain directory is misplaced or does not fit its size");
    files.require(part, layer.directoryOffset, entries * Integer.BYTES, "the grain directory");
    return layer;
  }

  private VmdkSparseLayer(ImageFile part, ByteBuffer vmfsHeader) throws ImageException {
    this.part = part;
    size = Structures.unsignedInt(vmfsHeader, 12) * SECTOR;
    long grain = Structures.unsignedInt(vmfsHeader, 16) * SECTOR;
    part.check(
        Long.bitCount(grain) == 1 && grain <= Sizes.GIB, "the size of its grains is invalid");
    grainBits = Long.numberOfTrailingZeros(grain);
    tableReachBits = grainBits + VMFS_TABLE_BITS;
    directoryOffset = Structures.unsignedInt(vmfsHeader, 20) * SECTOR;
    zeroedGrains = false;
    compressed = false;
    descriptorOffset = 0;
    descriptorLength = 0;
  }

  private ByteBuffer header(OpenFiles files, long offset) throws IOException {
    ByteBuffer header = files.structure(part, offset, SECTOR, "the header");
    part.check(
        HeaderFields.has(header, 0, HOSTED_MAGIC),
        offset == 0
            ? "it lacks the signature of a sparse extent"
            : "its footer is missing, so it may be cut short");
    return header.order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The descriptor inside the file, or null if it is an extent of a split disk. */
  @Nullable VmdkDescriptor descriptor(OpenFiles files) throws IOException {
    if (descriptorOffset == 0
        || descriptorLength == 0
        || files.structure(part, descriptorOffset, 1, "the descriptor").get() == 0) {
      return null;
    }
    return VmdkDescriptor.read(part, files, descriptorOffset, descriptorLength);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    range.end = Layer.endOf(position, tableReachBits, 1);
    long directoryAt = directoryOffset + (position >> tableReachBits) * Integer.BYTES;
    long table = tables.littleEndianInt(part, directoryAt);
    if (table <= 1) {
      int run =
          tables.equalEntries(
              part, directoryAt, Integer.BYTES, Layer.units(position, limit, tableReachBits));
      range.empty(meansZero(table), Layer.endOf(position, tableReachBits, run));
      return;
    }
    long at =
        table * SECTOR + ((position & ((1L << tableReachBits) - 1)) >> grainBits) * Integer.BYTES;
    long grain = tables.littleEndianInt(part, at);
    if (grain <= 1) {
      long most = Layer.units(position, Math.min(limit, range.end), grainBits);
      int run = tables.equalEntries(part, at, Integer.BYTES, most);
      range.empty(meansZero(grain), Layer.endOf(position, grainBits, run));
    } else if (compressed) {
      int grainSize = 1 << grainBits;
      int longest = GRAIN_HEADER + 2 * grainSize;
      range.packed(MappedRange.Kind.GRAIN, part, grain * SECTOR, longest, position, grainSize);
      range.unitNeeded = (int) Math.min(grainSize, size - range.unitStart);
    } else {
      long within = position & ((1L << grainBits) - 1);
      range.stored(part, grain * SECTOR + within, Layer.endOf(position, grainBits, 1));
    }
  }

  private boolean meansZero(long entry) throws ImageException {
    part.check(entry != 1 || zeroedGrains, "a grain or grain table overlaps the header");
    return entry == 1;
  }
}
