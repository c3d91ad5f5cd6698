package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The extent of an ESXi snapshot on VMFS 6. Its grains are 4 KiB, in tables of 4,096. */
final class SeSparseLayer implements Layer {
  static final String MAGIC = "\276\272\376\312";

  private static final long VERSION = 0x200000001L;
  private static final long VOLATILE_MAGIC = 0xCAFECAFEL;
  private static final int GRAIN_BITS = 12;
  private static final int TABLE_REACH_BITS = 24;
  private static final int TABLE_BYTES = 4096 * Long.BYTES;
  private static final long TABLE_IS_PRESENT = 0x10000000L;

  // The top four bits of a table entry.
  private static final int UNMAPPED = 1;
  private static final int ZERO = 2;
  private static final int STORED = 3;

  private final ImageFile part;
  private final long size;
  private final long directoryOffset;
  private final long tablesOffset;
  private final long grainsOffset;
  private final boolean needsReplay;

  SeSparseLayer(ImageFile part, OpenFiles files) throws IOException {
    this.part = part;
    ByteBuffer header = sector(files, 0);
    part.check(HeaderFields.has(header, 0, MAGIC), "it lacks the signature of an seSparse extent");
    if (header.getLong(8) != VERSION
        || header.getLong(24) * SECTOR != 1 << GRAIN_BITS
        || header.getLong(32) * SECTOR != TABLE_BYTES
        || header.getLong(40) != 0) {
      throw part.unsupported(
          "an seSparse extent of another version or layout than ESXi's usual one");
    }
    size = bytesAt(header, 16);
    directoryOffset = bytesAt(header, 128);
    tablesOffset = bytesAt(header, 144);
    grainsOffset = bytesAt(header, 192);
    long directoryBytes = Layer.units(0, size, TABLE_REACH_BITS) * Long.BYTES;
    part.check(
        directoryOffset > 0
            && tablesOffset > 0
            && grainsOffset > 0
            && directoryBytes <= bytesAt(header, 136),
        "its grain directory is misplaced or does not fit its size");
    files.require(part, directoryOffset, directoryBytes, "the grain directory");
    ByteBuffer state = sector(files, bytesAt(header, 80));
    part.check(state.getLong(0) == VOLATILE_MAGIC, "its second header lacks its signature");
    needsReplay = state.getLong(24) != 0;
  }

  private ByteBuffer sector(OpenFiles files, long offset) throws IOException {
    return files.structure(part, offset, SECTOR, "the header").order(ByteOrder.LITTLE_ENDIAN);
  }

  private long bytesAt(ByteBuffer header, int at) throws ImageException {
    return Layer.checkedSize(part, header.getLong(at), SECTOR);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void addNotes(Findings findings) {
    if (needsReplay) {
      findings.note(
          NoteKind.IMAGE_IN_USE,
          "%s is in use or was not closed cleanly. Its journal is not read, so its latest writes may be missing; take another snapshot and scan this one.",
          part.name());
    }
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    range.end = Layer.endOf(position, TABLE_REACH_BITS, 1);
    long directoryAt = directoryOffset + (position >> TABLE_REACH_BITS) * Long.BYTES;
    long table = tables.littleEndianLong(part, directoryAt);
    if (table == 0) {
      int run =
          tables.equalEntries(
              part, directoryAt, Long.BYTES, Layer.units(position, limit, TABLE_REACH_BITS));
      range.empty(false, Layer.endOf(position, TABLE_REACH_BITS, run));
      return;
    }
    part.check(table >>> Integer.SIZE == TABLE_IS_PRESENT, "a grain directory entry is invalid");
    long at =
        tablesOffset
            + (table & 0xFFFFFFFFL) * TABLE_BYTES
            + (position >> GRAIN_BITS) * Long.BYTES % TABLE_BYTES;
    long entry = tables.littleEndianLong(part, at);
    long most = Layer.units(position, Math.min(limit, range.end), GRAIN_BITS);
    range.end = Layer.endOf(position, GRAIN_BITS, 1);
    long state = entry >>> 60;
    if (entry == 0 || state == UNMAPPED || state == ZERO) {
      range.empty(
          entry != 0,
          Layer.endOf(position, GRAIN_BITS, tables.equalEntries(part, at, Long.BYTES, most)));
      return;
    }
    // The low 12 bits of a grain's number are stored above its others.
    long grain = entry >>> 48 & 0xFFF | (entry & (1L << 48) - 1) << 12;
    part.check(
        state == STORED && grain < SIZE_LIMIT >> GRAIN_BITS, "a grain table entry is invalid");
    range.stored(
        part, grainsOffset + (grain << GRAIN_BITS) + (position & (1 << GRAIN_BITS) - 1), range.end);
  }
}
