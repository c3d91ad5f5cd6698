package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds data at the end of a file that its image tables do not lead to. Much of that means that the
 * file only starts like an image, as a raw disk does whose guest has written such a header.
 *
 * @param mapsNothing whether the tables lead to no data at all
 */
record UnusedData(long from, boolean mapsNothing) {
  private static final int SECTOR = 4 * Sizes.KIB;
  private static final int READ_BYTES = 64 * Sizes.KIB;
  private static final long READ_LIMIT = 64L * Sizes.MIB;

  /** An image's own tables take no more than this, and a millionth of the guest's size. */
  private static final long TABLE_BYTES = 256L * Sizes.KIB;

  /**
   * Null if the tables reach the second half of the file, or if next to nothing follows what they
   * reach.
   */
  static @Nullable UnusedData in(BackingChain chain, FileAccess access) {
    ImageFile file = chain.heads().get(0);
    long size = file.info().size();
    long allowance = TABLE_BYTES + chain.size() / Sizes.MIB;
    if (!chain.parts().isEmpty() || chain.layers().get(0).hasOtherStates() || size <= allowance) {
      return null;
    }
    try {
      long used = endOfData(chain, access, file.isDevice() ? 1 : size / 2);
      // A volume is larger than its image, and the rest may hold anything from an earlier use.
      if (used >= size / 2 || file.isDevice() && used > 0) {
        return null;
      }
      try (Content bytes = file.open(access)) {
        return holdsData(bytes, used, allowance) ? new UnusedData(used, used == 0) : null;
      }
    } catch (IOException leftToItsReader) {
      return null;
    }
  }

  /** The end in the file of the furthest data, or any end that is at least {@code enough}. */
  private static long endOfData(BackingChain chain, FileAccess access, long enough)
      throws IOException {
    long end = 0;
    MappedRange range = new MappedRange();
    try (VirtualDisk disk = new VirtualDisk(chain.layers(), access)) {
      for (long position = 0; position < disk.size() && end < enough; position = range.end) {
        disk.locate(position, disk.size(), range);
        end =
            Math.max(
                end,
                switch (range.kind) {
                  case ABSENT -> 0;
                  // A cluster that a guest has zeroed may keep its place, and its old bytes.
                  case ZERO -> enough;
                  case STORED -> range.offset + range.end - position;
                  case DEFLATE, ZSTD, GRAIN -> range.offset + range.packedLength;
                });
      }
    }
    return end;
  }

  /** A sector that repeats one word is no data. The tables of an empty image are such. */
  private static boolean holdsData(Content bytes, long from, long allowance) throws IOException {
    long found = 0;
    long at = bytes.nextData(from);
    for (long read = 0;
        at < bytes.size() && found <= allowance && read < allowance + READ_LIMIT;
        read += READ_BYTES) {
      byte[] piece =
          Structures.read(bytes, at, (int) Math.min(READ_BYTES, bytes.size() - at)).array();
      for (int sector = 0; sector + SECTOR <= piece.length; sector += SECTOR) {
        found +=
            Arrays.equals(
                    piece,
                    sector,
                    sector + SECTOR - Long.BYTES,
                    piece,
                    sector + Long.BYTES,
                    sector + SECTOR)
                ? 0
                : SECTOR;
      }
      at = bytes.nextData(at + piece.length);
    }
    return found > allowance;
  }
}
