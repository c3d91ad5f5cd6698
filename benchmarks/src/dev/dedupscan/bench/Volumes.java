package dev.dedupscan.bench;

import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Writes the inputs of the end-to-end benchmark. All but the installed files' bytes are seeded. */
final class Volumes {
  private static final int BLOCK = 4096;
  private static final int EXTENT = 64 * Sizes.KIB;
  private static final int SMALL_FILES = 100_000;

  private Volumes() {}

  /** Makes the named input in {@code directory}, unless it is there. */
  static Path ensure(Path directory, String name, long bytes) throws IOException {
    Path path = directory.resolve(name);
    if (!Files.exists(path)) {
      Path partial = Files.createDirectories(directory).resolve(name + ".partial");
      switch (name) {
        case "random.img" -> noise(partial, bytes);
        case "tiny.img" -> noise(partial, Sizes.MIB);
        case "os.img" -> installedFiles(partial, bytes);
        case "clones.img" -> clones(partial, ensure(directory, "os.img", bytes), bytes);
        case "small-files" -> smallFiles(partial, ensure(directory, "os.img", bytes), true);
        case "small-files.img" -> smallFiles(partial, ensure(directory, "os.img", bytes), false);
        default ->
            throw new IllegalArgumentException(
                path + " does not exist, and is no input that can be made");
      }
      Files.move(partial, path);
    }
    return path;
  }

  /** No block repeats and none compresses. */
  private static void noise(Path path, long bytes) throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    byte[] extent = new byte[EXTENT];
    try (OutputStream out = Files.newOutputStream(path)) {
      for (long written = 0; written < bytes; written += EXTENT) {
        random.nextBytes(extent);
        out.write(extent);
      }
    }
  }

  /** The machine's programs, each starting on a block boundary as in a file system. */
  private static void installedFiles(Path path, long bytes) throws IOException {
    try (FileChannel out =
        FileChannel.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      appendTree(Path.of("/usr"), out, bytes);
      appendTree(Path.of("/opt"), out, bytes);
    }
  }

  private static void appendTree(Path path, FileChannel out, long limit) throws IOException {
    if (out.size() >= limit || !Files.isReadable(path)) {
      return;
    }
    if (Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS)) {
      Files.copy(path, Channels.newOutputStream(out));
      out.write(ByteBuffer.allocate((int) (Sizes.roundUp(out.size(), BLOCK) - out.size())));
      out.truncate(limit);
    } else if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      try (Stream<Path> children = Files.list(path)) {
        for (Path child : children.sorted().toList()) {
          appendTree(child, out, limit);
        }
      }
    }
  }

  /** Four disks from one template, each a quarter empty, with a twentieth of its data rewritten. */
  private static void clones(Path path, Path template, long bytes) throws IOException {
    SplittableRandom random = new SplittableRandom(2);
    long extents = bytes / 4 / EXTENT;
    try (OutputStream out = Files.newOutputStream(path)) {
      for (int disk = 0; disk < 4; disk++) {
        try (InputStream in = Files.newInputStream(template)) {
          for (long i = 0; i < extents; i++) {
            boolean used = i < extents * 3 / 4;
            byte[] extent = used ? in.readNBytes(EXTENT) : new byte[EXTENT];
            if (used && random.nextInt(20) == 0) {
              for (int at = 0; at < extent.length; at++) {
                extent[at] = (byte) ('a' + random.nextInt(16));
              }
            }
            out.write(extent);
          }
        }
      }
    }
  }

  /** Slices of 1 to 32 KiB from {@code source}, as a tree or joined in one file. */
  private static void smallFiles(Path path, Path source, boolean asTree) throws IOException {
    SplittableRandom random = new SplittableRandom(3);
    try (InputStream in = Files.newInputStream(source);
        OutputStream joined =
            asTree ? OutputStream.nullOutputStream() : Files.newOutputStream(path)) {
      for (int i = 0; i < SMALL_FILES; i++) {
        byte[] slice = in.readNBytes(random.nextInt(Sizes.KIB, 32 * Sizes.KIB + 1));
        joined.write(slice);
        if (asTree) {
          Files.write(Files.createDirectories(path.resolve("d" + i / 100)).resolve("f" + i), slice);
        }
      }
    }
  }
}
