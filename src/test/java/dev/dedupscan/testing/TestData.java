package dev.dedupscan.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Seeded data with the mix that real volumes have: repeats, zeros, text and noise. */
public final class TestData {
  private static final int UNIT = 4096;
  private static final int COMMON_BLOCKS = 40;

  private TestData() {}

  /** Bytes of which some 4 KiB blocks recur, also between calls with different seeds. */
  public static byte[] mixed(Random random, int length) {
    byte[] data = new byte[length];
    for (int at = 0; at < length; at += UNIT) {
      int kind = random.nextInt(10);
      if (kind >= 2) {
        long seed = kind < 5 ? random.nextInt(COMMON_BLOCKS) : random.nextLong();
        System.arraycopy(block(new Random(seed)), 0, data, at, Math.min(UNIT, length - at));
      }
    }
    return data;
  }

  public static byte[] noise(long seed, int length) {
    byte[] data = new byte[length];
    new Random(seed).nextBytes(data);
    return data;
  }

  /**
   * Writes files from empty to {@code maxLength} long, some in subdirectories, and returns their
   * bytes.
   */
  public static List<byte[]> tree(Path root, Random random, int files, int maxLength)
      throws IOException {
    List<byte[]> contents = new ArrayList<>();
    for (int i = 0; i < files; i++) {
      int length =
          random.nextInt(1 + (random.nextInt(4) == 0 ? maxLength : Math.min(maxLength, 3 * UNIT)));
      byte[] data =
          i > 0 && random.nextInt(8) == 0 ? contents.get(random.nextInt(i)) : mixed(random, length);
      Path directory = Files.createDirectories(root.resolve("d" + random.nextInt(3)));
      Files.write(directory.resolve("f" + i), data);
      contents.add(data);
    }
    return contents;
  }

  private static byte[] block(Random random) {
    byte[] block = new byte[UNIT];
    random.nextBytes(block);
    int noisy = random.nextInt(UNIT + UNIT / 2);
    for (int i = noisy; i < UNIT; i++) {
      block[i] = (byte) ('a' + i % 7);
    }
    return block;
  }
}
