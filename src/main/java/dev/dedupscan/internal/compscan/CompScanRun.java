package dev.dedupscan.internal.compscan;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.ImageMode;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.run.session.ScanConfig;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What one run in CompScan's form counts.
 *
 * @param listsHashes whether fingerprints will be shown
 */
public record CompScanRun(
    Path input,
    List<Integer> blockSizes,
    int superblockSize,
    Format format,
    Mode mode,
    boolean listsHashes) {

  public CompScanRun {
    blockSizes = List.copyOf(new LinkedHashSet<>(blockSizes));
    require(
        superblockSize >= Collections.max(blockSizes),
        "the superblock is smaller than a block; give one of at least %s",
        Sizes.asOption(Collections.max(blockSizes)));
  }

  int superblockCut() {
    int shared = blockSizes.indexOf(superblockSize);
    return shared < 0 ? blockSizes.size() : shared;
  }

  /**
   * Sets what is read and recorded. Cut {@code i} holds the blocks of size {@code i}.
   *
   * @param onFile hears of each file whose name the mode admits
   */
  public ScanConfig configure(ScanOptions settings, Consumer<Location> onFile) {
    List<Cut> cuts = new ArrayList<>();
    for (int blockSize : blockSizes) {
      cuts.add(new Cut(blockSize, Tail.PAD, List.of()));
    }
    cuts.add(new Cut(superblockSize, Tail.PAD, List.of(format.codec())));

    // Every byte is hashed at least twice, so SHA-1 is used only where it can be seen.
    settings.set(Options.HASH, listsHashes ? Digest.SHA1 : Digest.XXH3);
    settings.paths.add(Location.of(input));
    settings.set(Options.MIN_SIZE, mode.minSize());
    settings.set(
        Options.VOLUMES, VolumeRule.of(mode.perFile() ? VolumeMode.FILES : VolumeMode.NONE));
    settings.set(Options.IMAGES, ImageMode.RAW);
    settings.set(Options.LABEL, "compscan");
    settings.fileFilter =
        file -> {
          boolean admitted = mode.admitsName(file);
          if (admitted) {
            onFile.accept(file);
          }
          return admitted;
        };
    return ScanConfig.of(settings, Cut.share(cuts));
  }

  /**
   * Which files are read, and whether each gets figures of its own.
   *
   * @param minSize the size of the smallest file that is read
   */
  public record Mode(boolean perFile, long minSize, boolean disksOnly) {
    public static final Mode NORMAL = new Mode(false, 0, false);
    public static final Mode VMDK = new Mode(true, 0, true);

    private static final Pattern DISK = Pattern.compile("(?is).*\\.(vmdk|vhdx?|txt)");

    public static Mode big(long minSize) {
      return new Mode(true, minSize, false);
    }

    public boolean admitsName(Location file) {
      return !disksOnly || DISK.matcher(file.lastName()).matches();
    }
  }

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
      String name = match.group(1).toUpperCase(Locale.ROOT);
      require(level >= least && level <= most, "%s needs a level from %s to %s", name, least, most);
      return level;
    }
  }
}
