package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A fixed, dynamic or differencing VHDX. */
record VhdxLayer(VhdxMetadata metadata) implements Layer {
  private static final int NOT_PRESENT = 0;
  private static final int FULLY_PRESENT = 6;
  private static final int PARTLY_PRESENT = 7;

  @Override
  public long size() {
    return metadata.size;
  }

  @Override
  public @Nullable Base base() {
    return metadata.base;
  }

  @Override
  public Set<String> ids() {
    return metadata.ids;
  }

  @Override
  public boolean isPerishable() {
    return metadata.part.log() != null;
  }

  @Override
  public void addNotes(Findings findings) {
    if (metadata.part.log() != null) {
      findings.note(
          NoteKind.IMAGE_LOG_APPLIED,
          "%s is in use or was not closed cleanly, so its log was applied in memory.",
          metadata.part.name());
    }
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    ImageFile part = metadata.part;
    int blockBits = metadata.blockBits;
    long perBitmap = metadata.blocksPerBitmap;
    range.end = Layer.endOf(position, blockBits, 1);
    long block = position >> blockBits;
    long at = metadata.tableOffset + (block + block / perBitmap) * Long.BYTES;
    long entry = tables.littleEndianLong(part, at);
    long state = entry & 7;
    // Not present, undefined, zero, unmapped, and unmapped as an early draft numbered it.
    if (state <= 3 || state == 5) {
      long most = Math.min(Layer.units(position, limit, blockBits), perBitmap - block % perBitmap);
      range.empty(
          state != NOT_PRESENT,
          Layer.endOf(position, blockBits, tables.equalEntries(part, at, Long.BYTES, most)));
      return;
    }
    part.check(
        state == FULLY_PRESENT || state == PARTLY_PRESENT && metadata.base != null,
        "a block table entry is invalid");
    long offset = offsetIn(entry) + (position & (1L << blockBits) - 1);
    if (state == FULLY_PRESENT || holdsSector(position, limit, tables, range)) {
      range.stored(part, offset, range.end);
    } else {
      range.empty(false, range.end);
    }
  }

  private long offsetIn(long entry) throws ImageException {
    long offset = entry & -Sizes.MIB;
    metadata.part.check(offset > 0 && offset < 2 * SIZE_LIMIT, "a block table entry is invalid");
    return offset;
  }

  /** Asks the sector bitmap, and cuts the range to the sectors that have the same answer. */
  private boolean holdsSector(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    long chunk = (position >> metadata.blockBits) / metadata.blocksPerBitmap;
    long at =
        metadata.tableOffset + ((chunk + 1) * (metadata.blocksPerBitmap + 1) - 1) * Long.BYTES;
    long entry = tables.littleEndianLong(metadata.part, at);
    metadata.part.check(
        (entry & 7) == FULLY_PRESENT, "a block is partly present, and has no sector bitmap");
    long sector = (position >> metadata.sectorBits) % (Byte.SIZE * Sizes.MIB);
    long bitsAt = offsetIn(entry) + sector / Byte.SIZE;
    int bits = tables.unsignedByte(metadata.part, bitsAt);
    int byteBits = metadata.sectorBits + 3;
    if (bits == 0 || bits == 0xFF) {
      long most = Layer.units(position, Math.min(limit, range.end), byteBits);
      range.end =
          Layer.endOf(position, byteBits, tables.equalEntries(metadata.part, bitsAt, 1, most));
    } else {
      range.end = Layer.endOf(position, metadata.sectorBits, 1);
    }
    return (bits >> (int) (sector % Byte.SIZE) & 1) != 0;
  }
}
