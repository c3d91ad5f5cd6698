package dev.dedupscan.internal.core.index;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The one encoding of entries on disk, for spills, checkpoints, saved scans and shuffles. A run is
 * a row of frames, little-endian:
 *
 * <pre>
 * u16  length of the frame, from here through its checksum
 * u8   number of entries, less one
 * u64  first 64 bits of its first fingerprint
 * per column: u8 width in bits (0 to 56), then its least value as a LEB128 number
 * per entry, per column: value less the least value, in that width, lowest bit first
 *      zero bits to a whole byte
 * u32  CRC-32C of the previous frame's checksum (0 before the first) and of the bytes above
 * </pre>
 *
 * <p>The columns are the step in the first 64 bits from the entry before (0 for a frame's first),
 * the last 32 bits, tag, count, length, and the size under each codec. Order makes the steps small,
 * and a column that does not vary takes no bits, so a general compressor would find nothing left.
 */
final class RunFormat {
  static final int FRAME_ENTRIES = 256;
  static final int MAX_WIDTH = 56;
  static final int HEADER_BYTES = 11;
  static final int CHECKSUM_BYTES = 4;

  static final int STEP = 0;
  static final int LOW = 1;
  static final int TAG = 2;
  static final int COUNT = 3;
  static final int LENGTH = 4;
  static final int SIZES = 5;

  /** Bits are moved 8 bytes at a time, so a buffer needs this much room past its content. */
  static final int SLACK_BYTES = 8;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private RunFormat() {}

  static int maxFrameBytes(int codecs) {
    int entryBytes = 7 + 4 + 4 + 7 + 3 + 4 * codecs;
    return HEADER_BYTES + 10 * (SIZES + codecs) + FRAME_ENTRIES * entryBytes + CHECKSUM_BYTES;
  }

  static long getWord(byte[] buffer, int at) {
    return (long) WORDS.get(buffer, at);
  }

  static void putWord(byte[] buffer, int at, long word) {
    WORDS.set(buffer, at, word);
  }

  static int checksum(CRC32C crc, int previous, byte[] buffer, int from, int to) {
    crc.reset();
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      crc.update(previous >>> shift);
    }
    crc.update(buffer, from, to - from);
    return (int) crc.getValue();
  }
}
