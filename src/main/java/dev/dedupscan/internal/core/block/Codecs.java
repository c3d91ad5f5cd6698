package dev.dedupscan.internal.core.block;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds codecs by the names that users type: built-in ones, and those on the class path. */
public final class Codecs {

  private static final Pattern SECTIONED = Pattern.compile("([1-9]\\d?)x-(\\D.*)");

  private Codecs() {}

  /** A codec at one level. */
  public record Choice(Codec codec, int level) {
    /** One spelling for each choice: lower case, with the level if the codec has levels. */
    public String name() {
      return codec.minLevel() == codec.maxLevel() ? codec.name() : codec.name() + ":" + level;
    }

    public BlockSizer newSizer(int blockSize) {
      return codec.newSizer(level, blockSize);
    }
  }

  /** Makes a sizer, and explains a native library that does not load. */
  public static BlockSizer load(String codec, int blockSize) throws IOException {
    try {
      return parse(codec).newSizer(blockSize);
    } catch (LinkageError | AssertionError e) {
      // lz4-java wraps a failure to load in an AssertionError.
      // It says so when it has none for the platform. zstd-jni says the same of any failure.
      if (codec.startsWith("lz4") && Throwables.getStackTraceAsString(e).contains("Unsupported")) {
        String platform = System.getProperty("os.name") + " on " + System.getProperty("os.arch");

        throw new IOException(
            "there is no native %s library for %s; use -c zstd, and targets that compress with that"
                .formatted(codec, platform),
            e);
      }
      String message =
          "cannot load the native %s library from %s, which may be full or mounted noexec; give"
              + " java another directory with -Djava.io.tmpdir=DIR";
      throw new IOException(message.formatted(codec, System.getProperty("java.io.tmpdir")), e);
    }
  }

  public static String canonical(String typed) {
    return parse(typed).name();
  }

  /** Reads {@code name} or {@code name:level}, in any letter case and with any spacing. */
  public static Choice parse(String typed) {
    String[] parts = typed.toLowerCase(Locale.ROOT).split(":", 2);
    Codec codec = find(parts[0].strip());
    if (parts.length == 1) {
      return new Choice(codec, codec.defaultLevel());
    }
    boolean hasLevels = codec.minLevel() != codec.maxLevel();
    require(hasLevels, "codec '%s' has no levels; write just %s", typed, codec.name());
    Integer level = Ints.tryParse(parts[1].strip());
    if (level == null || level < codec.minLevel() || level > codec.maxLevel()) {
      throw new InvalidSettingException(
          "codec '%s' needs a level from %s to %s", typed, codec.minLevel(), codec.maxLevel());
    }
    return new Choice(codec, level);
  }

  /** The name of a codec that is given each block in so many sections. */
  public static String inSections(int sections, String codec) {
    return sections == 1 ? codec : sections + "x-" + codec;
  }

  /** The codec that comes closest among those that users are offered. */
  public static String standIn(String codec) {
    return EmbeddedLz4.ALL.stream().anyMatch(older -> older.name().equals(codec)) ? "lz4" : codec;
  }

  private static Codec find(String name) {
    // Only storage targets ask for these, so users are not offered them.
    for (Codec model : Iterables.concat(BtrfsCodec.ALL, EmbeddedLz4.ALL)) {
      if (model.name().equals(name)) {
        return model;
      }
    }
    Matcher sectioned = SECTIONED.matcher(name);
    if (sectioned.matches()) {
      return new SectionedCodec(Integer.parseInt(sectioned.group(1)), find(sectioned.group(2)));
    }
    List<String> known = new ArrayList<>();
    try {
      // The loader is lazy, so a built-in name never pays for a search of the class path.
      for (Iterable<Codec> codecs : List.of(BuiltInCodec.ALL, ServiceLoader.load(Codec.class))) {
        for (Codec codec : codecs) {
          if (codec.name().equals(name)) {
            return codec;
          }
          known.add(codec.name());
        }
      }
    } catch (ServiceConfigurationError e) {
      throw new InvalidSettingException(
          e,
          "a codec on the class path cannot be loaded: %s. Mend or remove its jar.",
          e.getMessage());
    }
    String hint = name.matches("gzip|zlib") ? ". deflate is the method of gzip and zlib" : "";
    throw new InvalidSettingException(
        "unknown codec '%s'; choose from %s%s", name, String.join(", ", known), hint);
  }
}
