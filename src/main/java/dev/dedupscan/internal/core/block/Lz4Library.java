package dev.dedupscan.internal.core.block;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicBoolean;
import net.jpountz.lz4.LZ4Factory;

/** Loads the native LZ4. Its Java encoder is never used instead, since its sizes differ. */
final class Lz4Library {
  private static final Path LOADED_FILES = Path.of("/proc/self/maps");

  private static final AtomicBoolean CLEARED = new AtomicBoolean();

  private Lz4Library() {}

  static LZ4Factory factory() {
    LZ4Factory factory = LZ4Factory.nativeInstance();
    if (!CLEARED.getAndSet(true)) {
      removeUnpackedCopy();
    }
    return factory;
  }

  /** lz4-java unpacks its library and removes it on exit, which a killed process never reaches. */
  private static void removeUnpackedCopy() {
    try {
      Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toRealPath();
      for (String line : Files.readAllLines(LOADED_FILES, StandardCharsets.ISO_8859_1)) {
        int name = line.indexOf("/liblz4-java-");
        if (name >= 0 && line.endsWith(".so")) {
          Files.deleteIfExists(temporary.resolve(line.substring(name + 1)));
          Files.deleteIfExists(temporary.resolve(line.substring(name + 1) + ".lck"));
          return;
        }
      }
    } catch (IOException notLinux) {
      // The copy then stays until the process exits.
    }
  }
}
