package dev.dedupscan.internal.block;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/**
 * Finds codecs by the names that users type, among the built-in ones and those on the class path.
 */
public final class Codecs {
  private static final List<Codec> BUILT_IN =
      List.of(
          new Lz4Codec(false),
          new Lz4Codec(true),
          new ZstdCodec(),
          new DeflateCodec(),
          new LzwCodec(),
          new NoCodec());

  /** Storage targets ask for these. They give allocated space, so users are not offered them. */
  private static final List<Codec> MODELS = BtrfsCodec.all();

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
      throw new IOException(
          "cannot load the native "
              + codec
              + " library from "
              + System.getProperty("java.io.tmpdir")
              + ", which may be full or mounted noexec; give java another directory with -Djava.io.tmpdir=DIR",
          e);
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
    if (codec.minLevel() == codec.maxLevel()) {
      throw new InvalidSettingException(
          "codec '%s' has no levels; write just %s", typed, codec.name());
    }
    Integer level = Ints.tryParse(parts[1].strip());
    if (level == null || level < codec.minLevel() || level > codec.maxLevel()) {
      throw new InvalidSettingException(
          "codec '%s' needs a level from %s to %s", typed, codec.minLevel(), codec.maxLevel());
    }
    return new Choice(codec, level);
  }

  private static Codec find(String name) {
    for (Codec model : MODELS) {
      if (model.name().equals(name)) {
        return model;
      }
    }
    List<String> known = new ArrayList<>();
    try {
      // The loader is lazy, so a built-in name never pays for a search of the class path.
      for (Iterable<Codec> codecs : List.of(BUILT_IN, ServiceLoader.load(Codec.class))) {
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
    throw new InvalidSettingException(
        "unknown codec '%s'; choose from %s%s",
        name,
        String.join(", ", known),
        name.equals("gzip") || name.equals("zlib")
            ? ". deflate is the method of gzip and zlib"
            : "");
  }
}
