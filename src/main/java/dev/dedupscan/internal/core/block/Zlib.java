package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.SplitMix;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32;
import java.util.zip.Deflater;

/**
 * Tells the classic zlib from its replacements. The JDK links whichever the host has, and does not
 * say which. zlib-ng, which some systems install in its place, gives sizes up to 8% smaller.
 */
public final class Zlib {
  private static final String CLASSIC = "zlib of JDK ";
  private static final String OTHER = "zlib variant ";

  /** The checksum of what zlib 1.2 and 1.3 make of the sample. */
  private static final long CLASSIC_CHECKSUM = 0x96b1fefaL;

  private static final int SAMPLE_NUMBERS = 2000;

  private Zlib() {}

  /** Names the zlib of this process. Two hosts that compress differently have different names. */
  static String version() {
    long checksum = checksum();
    return (checksum == CLASSIC_CHECKSUM ? CLASSIC : OTHER + "%08x of JDK ".formatted(checksum))
        + Runtime.version().feature();
  }

  /** Whether a recorded codec version is that of a zlib other than the classic one. */
  public static boolean isVariant(String version) {
    return version.contains(OTHER);
  }

  /** Whether the codec with this canonical name is built on it. */
  public static boolean isUsedBy(String codec) {
    return codec.matches("(\\d+x-)?(deflate|btrfs-(paged-)?zlib):.*");
  }

  private static long checksum() {
    StringBuilder numbers = new StringBuilder();
    for (int i = 0; i < SAMPLE_NUMBERS; i++) {
      numbers.append(SplitMix.of(0, i) >>> 50).append(',');
    }
    byte[] sample = numbers.toString().getBytes(StandardCharsets.US_ASCII);
    byte[] out = new byte[sample.length];
    CRC32 crc = new CRC32();
    for (int level : new int[] {1, 3, 6, 9}) {
      Deflater deflater = new Deflater(level);
      deflater.setInput(sample);
      deflater.finish();
      crc.update(out, 0, deflater.deflate(out));
      deflater.end();
    }
    return crc.getValue();
  }
}
