package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A VirtualBox VDI: dynamic, fixed or differencing. A child knows its parent only by its
 * identifier.
 */
record VdiLayer(
    ImageFile part,
    long size,
    long tableOffset,
    long dataOffset,
    int blockBits,
    int blockPrefix,
    Set<String> ids,
    @Nullable Base base)
    implements Layer {
  private static final int HEADER_BYTES = 456;
  private static final int DIFFERENCING = 4;
  private static final long UNALLOCATED = 0xFFFFFFFFL;
  private static final long ZERO = 0xFFFFFFFEL;

  static Layer read(ImageFile part, OpenFiles files) throws IOException {
    ByteBuffer header =
        files.structure(part, 0, HEADER_BYTES, "the header").order(ByteOrder.LITTLE_ENDIAN);
    part.check(header.getInt(64) == 0xBEDA107F, "it lacks the VDI signature");
    int type = header.getInt(76);
    if (header.getChar(70) != 1 || type != 1 && type != 2 && type != DIFFERENCING) {
      throw part.unsupported("a VDI of version " + (int) header.getChar(70) + " and type " + type);
    }
    long size = Layer.checkedSize(part, header.getLong(368), 1);
    int blockSize = header.getInt(376);
    int blockPrefix = header.getInt(380);
    part.check(
        blockSize >= SECTOR
            && Integer.bitCount(blockSize) == 1
            && blockPrefix >= 0
            && blockPrefix <= blockSize,
        "its block size is invalid");
    int blockBits = Integer.numberOfTrailingZeros(blockSize);
    long blocks = Layer.units(0, size, blockBits);
    long tableOffset = Structures.unsignedInt(header, 340);
    long dataOffset = Structures.unsignedInt(header, 344);
    part.check(
        blocks <= Structures.unsignedInt(header, 384)
            && tableOffset >= HEADER_BYTES
            && tableOffset % Integer.BYTES == 0
            && tableOffset + blocks * Integer.BYTES <= dataOffset,
        "its block table is misplaced or does not fit its size");
    files.require(part, tableOffset, blocks * Integer.BYTES, "the block table");
    Set<String> parent = Layer.guidAt(header, 424);
    part.check(
        type != DIFFERENCING || !parent.isEmpty(), "it is a differencing disk with no parent");
    Base base = type == DIFFERENCING ? new Base(List.of(), null, parent) : null;
    return new VdiLayer(
        part,
        size,
        tableOffset,
        dataOffset,
        blockBits,
        blockPrefix,
        Layer.guidAt(header, 392),
        base);
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    range.end = Layer.endOf(position, blockBits, 1);
    long at = tableOffset + (position >> blockBits) * Integer.BYTES;
    long entry = tables.littleEndianInt(part, at);
    if (entry == UNALLOCATED || entry == ZERO) {
      int run =
          tables.equalEntries(part, at, Integer.BYTES, Layer.units(position, limit, blockBits));
      range.empty(entry == ZERO, Layer.endOf(position, blockBits, run));
    } else {
      part.check(entry < Integer.MAX_VALUE, "a block table entry is invalid");
      long block = dataOffset + entry * ((1L << blockBits) + blockPrefix) + blockPrefix;
      range.stored(part, block + (position & (1L << blockBits) - 1), range.end);
    }
  }
}
