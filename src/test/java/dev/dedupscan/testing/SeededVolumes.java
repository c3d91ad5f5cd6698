package dev.dedupscan.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * The inputs for which real-systems.csv records what real storage allocated. They are the same on
 * every JVM. After any change to them, record every system again with scripts/check-targets, which
 * runs this file alone, so it may use no other class of the project.
 */
public final class SeededVolumes {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;
  private static final int PAGE = 4 * KIB;
  private static final int CLUSTER = 64 * KIB;
  private static final int LONGEST_RECORD = 4 * KIB;

  private enum Kind {
    SOURCE(".c"),
    LOG(".log"),
    TABLE(".csv"),
    CODE(".so"),
    ROWS(".db"),
    RANDOM(".jpg");

    final String suffix;

    Kind(String suffix) {
      this.suffix = suffix;
    }
  }

  private final Random random;
  private final byte[][] words = new byte[3000][];
  private final byte[][] instructions = new byte[2000][];

  private SeededVolumes(long seed) {
    random = new Random(seed);
    String letters = "eeettaaooiinnssrrhldcumfpgwybvkx";
    for (int i = 0; i < words.length; i++) {
      words[i] = new byte[2 + random.nextInt(9)];
      for (int j = 0; j < words[i].length; j++) {
        words[i][j] = (byte) letters.charAt(random.nextInt(letters.length()));
      }
    }
    for (int i = 0; i < instructions.length; i++) {
      instructions[i] = new byte[2 + random.nextInt(10)];
      for (int j = 0; j < instructions[i].length; j++) {
        instructions[i][j] = (byte) (skewed(256) * 37);
      }
    }
  }

  public static void main(String[] args) throws IOException {
    write(Path.of(args[0]));
  }

  /** Writes tree, volume.img and sparse.img into a directory that holds none of them yet. */
  public static void write(Path dir) throws IOException {
    new SeededVolumes(1).writeTree(Files.createDirectories(dir.resolve("tree")));
    new SeededVolumes(2).writeVolume(dir.resolve("volume.img"));
    new SeededVolumes(3).writeSparse(dir.resolve("sparse.img"));
  }

  private void writeTree(Path top) throws IOException {
    List<Path> folders = new ArrayList<>(List.of(top));
    for (int i = 0; i < 260; i++) {
      Path parent = folders.get(random.nextInt(folders.size()));
      folders.add(Files.createDirectory(parent.resolve(word() + "-" + i)));
    }
    List<Path> files = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      Path folder = folders.get(skewed(folders.size()));
      int size = fileSize();
      Kind kind = size < CLUSTER && chance(60) ? Kind.SOURCE : anyKind();
      Path file = folder.resolve(word() + "_" + i + kind.suffix);
      if (i > 0 && chance(15)) {
        Files.copy(files.get(random.nextInt(i)), file);
      } else {
        Files.write(file, content(kind, size));
      }
      files.add(file);
    }
  }

  private int fileSize() {
    int rank = random.nextInt(1000);
    if (rank < 20) {
      return 0;
    } else if (rank < 150) {
      return between(8, 512);
    } else if (rank < 820) {
      return between(512, 16 * KIB);
    } else if (rank < 965) {
      return between(16 * KIB, 128 * KIB);
    }
    return rank < 995 ? between(128 * KIB, MIB) : between(MIB, 8 * MIB);
  }

  private void writeVolume(Path file) throws IOException {
    byte[] disk = new byte[96 * MIB];
    int at = 0;
    while (at < disk.length) {
      int length = Math.min(pages(between(32 * KIB, 4 * MIB)), disk.length - at);
      if (at > length && chance(18)) {
        int from = chance(40) ? at - length : random.nextInt((at - length) / PAGE + 1) * PAGE;
        System.arraycopy(disk, from, disk, at, length);
      } else if (!chance(8)) {
        fillWithFiles(disk, at, at + length);
      }
      at += length;
    }
    Files.write(file, disk);
  }

  private void fillWithFiles(byte[] disk, int start, int end) {
    Kind kind = anyKind();
    int largest = kind == Kind.SOURCE ? CLUSTER : 2 * MIB;
    int at = start;
    while (at < end) {
      int size = Math.min(between(256, largest), end - at);
      System.arraycopy(content(kind, size), 0, disk, at, size);
      at += pages(size);
    }
  }

  private void writeSparse(Path file) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      byte[] run = new byte[0];
      int at = 3 * PAGE;
      while (at < 126 * MIB) {
        if (chance(25)) {
          at = (at + CLUSTER - 1) / CLUSTER * CLUSTER;
          run = content(anyKind(), CLUSTER);
        } else if (chance(8)) {
          run = new byte[pages(between(2 * KIB, MIB))];
        } else if (!chance(10)) {
          run = content(anyKind(), pages(between(2 * KIB, MIB)));
        }
        out.seek(at);
        out.write(run);
        at += run.length + pages(between(2 * KIB, 2 * MIB));
      }
      out.seek(128 * MIB - 2 * PAGE);
      out.write(content(Kind.LOG, 2 * PAGE + 1234));
    }
  }

  private byte[] content(Kind kind, int size) {
    ByteBuffer out = ByteBuffer.allocate(size + LONGEST_RECORD);
    int topic = random.nextInt(words.length);
    int repeats = 10 + random.nextInt(60);
    for (int serial = random.nextInt(1_000_000); out.position() < size; serial++) {
      switch (kind) {
        case SOURCE -> sourceLine(out, topic, repeats);
        case LOG -> logLine(out, topic, serial);
        case TABLE -> tableLine(out, topic, serial);
        case CODE -> instruction(out, repeats);
        case ROWS -> row(out, topic, serial);
        case RANDOM -> noise(out, KIB);
      }
    }
    return Arrays.copyOf(out.array(), size);
  }

  private void sourceLine(ByteBuffer out, int topic, int repeats) {
    for (int indent = random.nextInt(4); indent > 0; indent--) {
      out.putInt(0x20202020);
    }
    for (int count = 1 + random.nextInt(6); count > 0; count--) {
      if (chance(repeats)) {
        repeat(out, 24);
      } else {
        out.put(word(topic, words.length)).put((byte) " _.(, =)".charAt(random.nextInt(8)));
      }
    }
    out.put((byte) ';').put((byte) '\n');
  }

  private void logLine(ByteBuffer out, int topic, int serial) {
    text(out, (1_700_000_000_000L + serial * 50L + random.nextInt(50)) + " INFO [worker-");
    text(out, random.nextInt(8) + "] ");
    int message = topic + 9 * skewed(40);
    for (int i = 0; i < 9; i++) {
      out.put(words[(message + i) % words.length]).put((byte) ' ');
    }
    text(out, "took=" + skewed(5000) + "ms\n");
  }

  private void tableLine(ByteBuffer out, int topic, int serial) {
    out.put(word(topic, 200)).put((byte) ',').put(word(topic, 8));
    text(out, "," + serial + "," + skewed(100_000) + "." + random.nextInt(100) + ",0,0,true\n");
  }

  private void instruction(ByteBuffer out, int repeats) {
    if (chance(repeats / 2)) {
      repeat(out, 32);
    } else if (chance(25)) {
      out.put((byte) 0xe8).putInt(random.nextInt(1 << 20));
    } else {
      out.put(instructions[skewed(instructions.length)]);
    }
  }

  private void row(ByteBuffer out, int topic, int serial) {
    out.putLong(serial).putLong(skewed(1000)).put(Arrays.copyOf(word(topic, 500), 40));
    noise(out, topic % 5 * 8);
    if (chance(1)) {
      out.put(new byte[random.nextInt(3 * KIB)]);
    }
  }

  private void noise(ByteBuffer out, int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    out.put(bytes);
  }

  /** Repeats a few earlier bytes, most often from close by. */
  private void repeat(ByteBuffer out, int longest) {
    int length = 4 + random.nextInt(longest);
    int from = out.position() - length - skewed(CLUSTER);
    if (from >= 0) {
      out.put(out.array(), from, length);
    }
  }

  private static void text(ByteBuffer out, String text) {
    out.put(text.getBytes(US_ASCII));
  }

  private String word() {
    return new String(word(0, words.length), US_ASCII);
  }

  private byte[] word(int topic, int choices) {
    return words[(topic + skewed(choices)) % words.length];
  }

  private Kind anyKind() {
    return Kind.values()[random.nextInt(Kind.values().length)];
  }

  private boolean chance(int percent) {
    return random.nextInt(100) < percent;
  }

  /** A number below the bound, most often a small one. */
  private int skewed(int bound) {
    float share = random.nextFloat();
    return (int) ((double) share * share * share * share * bound);
  }

  /** A size that is as likely in one doubling of the range as in another. */
  private int between(int least, int most) {
    return (int) (least * StrictMath.pow((double) most / least, random.nextDouble()));
  }

  private static int pages(int size) {
    return (size + PAGE - 1) / PAGE * PAGE;
  }
}
