package dev.dedupscan.internal.source.os;

import dev.dedupscan.internal.source.storage.Storage;
import java.io.IOException;

/** Asks Linux where a file's bytes lie on disk. The layouts are those of {@code linux/fiemap.h}. */
final class Fiemap {
  private static final long FS_IOC_FIEMAP = 0xC020660BL;
  private static final int HEADER_LONGS = 4;
  private static final int EXTENT_LONGS = 7;

  // JNA copies the whole array in and out, so the first call, which is often the last, asks for
  // few.
  private static final int FIRST_EXTENTS = 4;
  private static final int LATER_EXTENTS = 256;

  private static final int LAST = 0x1;
  private static final int ENCODED = 0x8;
  private static final int SHARED = 0x2000;

  /** An extent that has no place yet, lies inside metadata, or holds no data. */
  private static final int UNKNOWN_UNALIGNED_OR_UNWRITTEN = 0x2 | 0x100 | 0x800;

  // The first form of XFS's geometry has 112 bytes, with its flags at byte 92.
  private static final long XFS_IOC_FSGEOMETRY_V1 = 0x80705864L;
  private static final int GEOMETRY_LONGS = 14;
  private static final int GEOMETRY_FLAGS_LONG = 11;
  private static final long GEOMETRY_REFLINK = 1L << 20 << Integer.SIZE;

  private Fiemap() {}

  static boolean listShared(int descriptor, Storage.ExtentSink sink) throws IOException {
    long start = 0;
    for (int room = FIRST_EXTENTS; ; room = LATER_EXTENTS) {
      long[] map = new long[HEADER_LONGS + room * EXTENT_LONGS];
      map[0] = start;
      map[1] = Long.MAX_VALUE - start;
      map[3] = room;
      if (Syscalls.ioctl(descriptor, FS_IOC_FIEMAP, map) < 0) {
        return false;
      }
      int count = (int) (map[2] >>> Integer.SIZE);
      boolean last = count < room;
      for (int at = HEADER_LONGS; at < HEADER_LONGS + count * EXTENT_LONGS; at += EXTENT_LONGS) {
        int flags = (int) map[at + 5];
        if ((flags & (SHARED | UNKNOWN_UNALIGNED_OR_UNWRITTEN)) == SHARED) {
          sink.accept(map[at], map[at + 1], map[at + 2], (flags & ENCODED) != 0);
        }
        start = map[at] + map[at + 2];
        last |= (flags & LAST) != 0;
      }
      if (last) {
        return true;
      }
    }
  }

  static boolean isXfsWithoutReflinks(int descriptor) {
    long[] geometry = new long[GEOMETRY_LONGS];
    return Syscalls.ioctl(descriptor, XFS_IOC_FSGEOMETRY_V1, geometry) == 0
        && (geometry[GEOMETRY_FLAGS_LONG] & GEOMETRY_REFLINK) == 0;
  }
}
