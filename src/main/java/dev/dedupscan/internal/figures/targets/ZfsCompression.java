package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A value of ZFS's {@code compression} property, and the length of its output with ZFS's framing.
 *
 * @param name its canonical spelling
 * @param level negative for zstd-fast
 */
record ZfsCompression(String name, Family family, int level) implements Serializable {
  enum Family {
    OFF,
    LZ4,
    GZIP,
    ZSTD
  }

  /** Stands for the output of a block that ZFS does not try to compress. */
  static final int REFUSED = Integer.MAX_VALUE;

  private static final Pattern NAME =
      Pattern.compile("(gzip|zstd-fast|zstd)(?: *[-:] *(\\d{1,4}))?");
  private static final int EARLY_ABORT_LEVEL = 3;
  private static final int EARLY_ABORT_LENGTH = 128 * Sizes.KIB;
  private static final int LZ4_HEADER = 4;
  private static final int ZSTD_HEADER_LESS_MAGIC = 4;

  static @Nullable ZfsCompression parse(String text) {
    Boolean on = text.equals("lz4") ? Boolean.TRUE : ParameterValues.parseSwitch(text);
    if (on != null) {
      return on
          ? new ZfsCompression("lz4", Family.LZ4, 0)
          : new ZfsCompression("off", Family.OFF, 0);
    }
    Matcher match = NAME.matcher(text);
    if (!match.matches()) {
      return null;
    }
    String kind = match.group(1);
    int usual = kind.equals("gzip") ? 6 : kind.equals("zstd") ? 3 : 1;
    int level = match.group(2) == null ? usual : Integer.parseInt(match.group(2));
    String name = kind + "-" + level;
    if (level < 1) {
      return null;
    }
    return switch (kind) {
      case "gzip" -> level <= 9 ? new ZfsCompression(name, Family.GZIP, level) : null;
      case "zstd" -> level <= 19 ? new ZfsCompression(name, Family.ZSTD, level) : null;
      default -> isFastLevel(level) ? new ZfsCompression(name, Family.ZSTD, -level) : null;
    };
  }

  private static boolean isFastLevel(int level) {
    return level <= 10 || (level <= 100 && level % 10 == 0) || level == 500 || level == 1000;
  }

  boolean isOn() {
    return family != Family.OFF;
  }

  /**
   * The codec itself, then the two that zstd's early abort tries first. Any LZ4 will do for that.
   */
  List<String> codecs(int blockSize) {
    return switch (family) {
      case OFF -> List.of();
      case LZ4 -> List.of("zfs-lz4");
      case GZIP -> List.of("deflate:" + level);
      case ZSTD ->
          abortsEarly(blockSize)
              ? List.of("zstd:" + level, "lz4", "zstd:1")
              : List.of("zstd:" + level);
    };
  }

  private boolean abortsEarly(int length) {
    return level >= EARLY_ABORT_LEVEL && length >= EARLY_ABORT_LENGTH;
  }

  /** The output with its header, for a block that has to fit in {@code budget} bytes. */
  int output(Block block, int budget) {
    return switch (family) {
      case OFF -> REFUSED;
      case LZ4 -> block.sizes[0] + LZ4_HEADER;
      case GZIP -> block.sizes[0];
      case ZSTD ->
          abortsEarly(block.length)
                  && block.sizes[1] + LZ4_HEADER >= budget
                  && reframe(block.sizes[2], block.length, 1) > budget
              ? REFUSED
              : reframe(block.sizes[0], block.length, level);
    };
  }

  /**
   * From a standard zstd frame to ZFS's. The standard one states the content size, in 2 or 4 bytes
   * at these lengths, and then omits the byte for the window if the content fits in one.
   */
  static int reframe(int frame, int length, int level) {
    int contentSize = length < 65_536 + 256 ? 2 : 4;
    int windowLog = level <= 1 ? 19 : level == 2 ? 20 : level <= 8 ? 21 : level <= 16 ? 22 : 23;
    int window = length <= 1 << windowLog ? 1 : 0;
    return frame - contentSize + window + ZSTD_HEADER_LESS_MAGIC;
  }
}
