package dev.dedupscan.internal.store.saved;

import dev.dedupscan.SavedScans;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.io.TempDir;

/** Makes folders and saves scans of them, for tests of two scans. */
abstract class PairTest {
  static final int BLOCK = 4096;
  static final int MIB = 1 << 20;

  @TempDir Path dir;

  Path save(String name, ScanSettings.Builder settings, String... folders) throws IOException {
    Path file = dir.resolve(name + ".dds");
    for (String folder : folders) {
      settings.paths(dir.resolve(folder));
    }
    try (Scan scan = Scan.start(settings.build(), ScanListener.NONE)) {
      scan.finish();
      scan.save(file);
    }
    return file;
  }

  SavedScans scanBoth(UnaryOperator<ScanSettings.Builder> options) throws IOException {
    return SavedScans.of(
        List.of(
            save("old", options.apply(ScanSettings.builder()), "old"),
            save("new", options.apply(ScanSettings.builder()), "new")));
  }

  byte[] write(String name, byte[] bytes) throws IOException {
    Files.createDirectories(dir.resolve(name).getParent());
    Files.write(dir.resolve(name), bytes);
    return bytes;
  }

  /** They compress to half, and never repeat. */
  static byte[] letters(Random random, int length) {
    byte[] bytes = TestData.noise(random.nextLong(), length);
    for (int at = 0; at < length; at++) {
      bytes[at] = (byte) ('a' + (bytes[at] >> 4 & 15));
    }
    return bytes;
  }
}
