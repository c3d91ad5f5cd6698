package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;

/**
 * The cluster bitmap of NTFS. It has neither a checksum nor a count, so all that can be checked is
 * that it shows the volume's own files as used.
 */
final class NtfsMap implements AllocationMap {
  // The numbers of the volume's own files.
  private static final int LOG_FILE = 2;
  private static final int VOLUME_FILE = 3;
  private static final int BITMAP_FILE = 6;

  private static final int VOLUME_INFORMATION = 0x70;
  private static final int DIRTY = 1;
  private static final int LOG_IS_CLEAN = 2;
  private static final int NO_CLIENT = 0xFFFF;
  private static final int SECTOR = 512;
  private static final int SHADOW_HEADER_AT = 7680;
  private static final String SHADOW_SERVICE = "6b87083876c1484eb7ae04046e6cc752";
  private static final int GROUP_CLUSTERS = 1 << 17;

  private final int clusterBits;
  private final long clusters;
  private final Mapping bitmap;
  private final boolean clean;

  NtfsMap(Content bytes) throws IOException {
    ByteBuffer boot = Structures.read(bytes, 0, SECTOR);
    int sectorBytes = boot.getChar(11);
    int stated = Byte.toUnsignedInt(boot.get(13));
    // Above 128 sectors a cluster, the field holds a negated power of two.
    int sectorsLog = stated > 128 ? 256 - stated : Integer.numberOfTrailingZeros(stated);
    clusterBits = Integer.numberOfTrailingZeros(sectorBytes) + sectorsLog;
    check(
        Integer.bitCount(sectorBytes) == 1
            && sectorBytes >= 256
            && (stated > 128 || Integer.bitCount(stated) == 1)
            && clusterBits <= 21,
        "its boot sector is damaged");
    clusters = boot.getLong(40) >> sectorsLog;
    check(
        clusters > 0 && clusters <= bytes.size() >> clusterBits,
        "it is larger than the space that holds it");
    check(!hasShadowCopies(bytes), "it has shadow copies, which may still need its free space");
    NtfsFileTable files = new NtfsFileTable(bytes, boot, clusterBits, clusters);
    bitmap = files.data(BITMAP_FILE, Sizes.ceilDiv(clusters, Byte.SIZE));
    Mapping log = files.data(LOG_FILE, 0);
    ByteBuffer information = files.value(VOLUME_FILE, VOLUME_INFORMATION);
    clean =
        information.limit() >= 12
            && (information.getChar(10) & DIRTY) == 0
            && isClosed(log.view(bytes));
    for (Mapping own : List.of(Mapping.linear(0, SECTOR), files.table, log, bitmap)) {
      checkUsed(bytes, own.stripes().get(0).start());
    }
  }

  /** The header of the shadow copy service names a catalogue once there is a copy. */
  private static boolean hasShadowCopies(Content bytes) throws IOException {
    ByteBuffer header = Structures.read(bytes, SHADOW_HEADER_AT, SECTOR);
    return HeaderFields.guid(header, 0).equals(SHADOW_SERVICE) && header.getLong(48) != 0;
  }

  private void checkUsed(Content bytes, long offset) throws IOException {
    check(!window(bytes, offset).isFree(offset), "its bitmap shows its own files as free");
  }

  /**
   * Windows does not mark a mounted volume as dirty, but the newer of two pages in its log tells.
   */
  private static boolean isClosed(Content log) throws IOException {
    ByteBuffer page = Structures.read(log, 0, SECTOR);
    if (page.getInt(0) == -1) {
      return true;
    }
    if (!isRestartPage(page) || page.getInt(16) < SECTOR || page.getInt(16) > 64 * Sizes.KIB) {
      return false;
    }
    ByteBuffer second = Structures.read(log, page.getInt(16), SECTOR);
    if (isRestartPage(second)
        && second.getLong(second.getChar(24)) > page.getLong(page.getChar(24))) {
      page = second;
    }
    int area = page.getChar(24);
    // A log goes back to version 1 when the volume is unmounted, which a fast shutdown leaves out.
    return page.getChar(28) == 1
        && (page.getChar(area + 12) == NO_CLIENT || (page.getChar(area + 14) & LOG_IS_CLEAN) != 0);
  }

  private static boolean isRestartPage(ByteBuffer page) {
    return (HeaderFields.has(page, 0, "RSTR") || HeaderFields.has(page, 0, "CHKD"))
        && page.getChar(24) + 16 < SECTOR;
  }

  @Override
  public long size() {
    return clusters << clusterBits;
  }

  @Override
  public boolean isClean() {
    return clean;
  }

  @Override
  public long groupEnd(long offset) {
    return Math.min(clusters, (offset >> clusterBits | GROUP_CLUSTERS - 1) + 1) << clusterBits;
  }

  @Override
  public Window window(Content bytes, long offset) throws IOException {
    long first = offset >> clusterBits & -GROUP_CLUSTERS;
    int length = (int) Sizes.ceilDiv(Math.min(GROUP_CLUSTERS, clusters - first), Byte.SIZE);
    BitSet used = BitSet.valueOf(Structures.read(bitmap.view(bytes), first / Byte.SIZE, length));
    long start = first << clusterBits;
    return new Window.OfBits(start, groupEnd(offset), start, clusterBits, used);
  }
}
