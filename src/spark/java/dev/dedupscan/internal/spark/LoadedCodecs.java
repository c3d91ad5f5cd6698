package dev.dedupscan.internal.spark;

import com.github.luben.zstd.Zstd;
import com.google.common.collect.Maps;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.util.Versions;
import java.security.CodeSource;
import java.util.Map;
import net.jpountz.lz4.LZ4Factory;

/** The codec versions of this JVM, where Spark's libraries stand in for those of the build. */
final class LoadedCodecs {
  private static final Map<String, Class<?>> LIBRARIES =
      Map.of(Versions.of("lz4"), LZ4Factory.class, Versions.of("zstd"), Zstd.class);

  private LoadedCodecs() {}

  static Map<String, String> versions(Recording recording) {
    return Maps.transformValues(
        recording.codecVersions(),
        built -> LIBRARIES.containsKey(built) ? jarOf(LIBRARIES.get(built)) : built);
  }

  /** Turns {@code lz4-java-1.8.0.jar} into {@code lz4-java 1.8.0}. */
  private static String jarOf(Class<?> library) {
    CodeSource source = library.getProtectionDomain().getCodeSource();
    return source == null
        ? "unknown"
        : source
            .getLocation()
            .getPath()
            .replaceAll(".*/|\\.jar$", "")
            .replaceFirst("-(?=\\d)", " ");
  }
}
