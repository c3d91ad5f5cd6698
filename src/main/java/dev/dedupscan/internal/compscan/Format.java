package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.util.InvalidSettingException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One of CompScan's compression formats, in terms of a codec.
 *
 * @param codec a canonical codec name
 * @param extraBytes what the format adds to each output of that codec
 */
public record Format(String codec, int extraBytes) {
  private static final Pattern TYPED = Pattern.compile("([a-z]+4?)\\s*(?::\\s*(-?\\d{1,9}))?");
  private static final int LZ4_DEFAULT = 9;
  private static final int LZ4_TOP = 17;

  /** CompScan counts gzip's 8-byte trailer but not its header. A zlib stream has 6 of framing. */
  private static final int GZIP_OVER_ZLIB = 2;

  public static Format parse(String typed) {
    Matcher match = TYPED.matcher(typed.strip().toLowerCase(Locale.ROOT));
    String name = match.matches() ? match.group(1) : "";
    return switch (name) {
      case "none", "lzw" -> new Format(name, 0);
      case "zstd" -> new Format(Codecs.canonical(typed), 0);
      case "gzip" -> new Format("deflate:" + level(match, 1, 9, 6), GZIP_OVER_ZLIB);
      case "lz4" -> new Format(lz4(level(match, 0, LZ4_TOP, LZ4_DEFAULT)), 0);
      default ->
          throw new InvalidSettingException(
              "'%s' is not one of None, LZ4[:0-17], GZIP[:1-9], LZW, ZSTD[:level]", typed);
    };
  }

  /** The LZ4 library treats any level above its highest as the highest. */
  private static String lz4(int level) {
    return level == 0
        ? "lz4"
        : "lz4hc:" + Math.min(level, Codecs.parse("lz4hc").codec().maxLevel());
  }

  private static int level(Matcher match, int least, int most, int usual) {
    int level = match.group(2) == null ? usual : Integer.parseInt(match.group(2));
    if (level < least || level > most) {
      throw new InvalidSettingException(
          "%s needs a level from %s to %s", match.group(1).toUpperCase(Locale.ROOT), least, most);
    }
    return level;
  }
}
