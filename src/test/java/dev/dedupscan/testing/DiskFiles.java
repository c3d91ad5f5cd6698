package dev.dedupscan.testing;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.os.LocalStorage;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Opens, changes and fills the files that stand for disks. */
public final class DiskFiles {
  private DiskFiles() {}

  public static Content open(Path file) throws IOException {
    FileAccess access =
        new FileAccess(new ScanOptions(), new Findings(), LocalStorage.best(new Findings()));
    return access.open(Location.of(file), access.stat(Location.of(file), true), true);
  }

  public static byte[] read(Path file, long offset, int length) throws IOException {
    try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
      byte[] bytes = new byte[length];
      in.seek(offset);
      in.readFully(bytes);
      return bytes;
    }
  }

  public static void write(Path file, long offset, byte[] bytes) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(offset);
      out.write(bytes);
    }
  }

  public static ByteBuffer little(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** The offsets of the sectors that are not all zeros, among the first so many bytes. */
  public static List<Long> writtenSectors(Path file, long most) throws IOException {
    List<Long> offsets = new ArrayList<>();
    try (Content bytes = open(file)) {
      for (long at = bytes.nextData(0);
          at < Math.min(most, bytes.size());
          at = bytes.nextData(at + 512)) {
        if (!NaiveCount.isZero(Structures.read(bytes, at, 512).array())) {
          offsets.add(at);
        }
      }
    }
    return offsets;
  }

  /** One seeded change to a sector: a bit, a byte, or a word at one of the edges of its range. */
  public static byte[] mutated(byte[] sector, SplittableRandom random) {
    ByteBuffer bytes =
        ByteBuffer.wrap(sector.clone())
            .order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    int at = random.nextInt(random.nextBoolean() ? 128 : sector.length - 8);
    long edge = (1L << random.nextInt(64)) - random.nextInt(2);
    switch (random.nextInt(4)) {
      case 0 -> bytes.put(at, (byte) (bytes.get(at) ^ 1 << random.nextInt(8)));
      case 1 -> bytes.put(at, (byte) random.nextInt());
      case 2 -> bytes.putInt(at & -4, (int) edge);
      default -> bytes.putLong(at & -4, edge);
    }
    return bytes.array();
  }
}
