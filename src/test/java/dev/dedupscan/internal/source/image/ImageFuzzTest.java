package dev.dedupscan.internal.source.image;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Mutates small images, and expects a disk or an IOException within caps on CPU time and memory.
 * {@code -Ddedupscan.fuzz.rounds} sets the rounds for each format.
 */
class ImageFuzzTest {
  private static final int ROUNDS = Integer.getInteger("dedupscan.fuzz.rounds", 200);
  private static final long[] EDGES = {
    0,
    1,
    -1,
    511,
    512,
    1 << 16,
    1 << 21,
    Integer.MAX_VALUE,
    1L << 31,
    1L << 40,
    1L << 62,
    Long.MAX_VALUE,
    Long.MIN_VALUE
  };
  private static final ThreadMXBean THREAD = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  @TempDir Path folder;
  private final FileAccess access = Resolved.access();
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(64 * Sizes.KIB);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "qcow2 -o cluster_size=512,compat=0.10",
        "qcow2 -o cluster_size=16k,extended_l2=on -B base -F raw",
        "qcow2 -c -o cluster_size=4k",
        "qcow2 -c -o cluster_size=4k,compression_type=zstd",
        "vmdk -o zeroed_grain=on",
        "vmdk -o subformat=streamOptimized",
        "vmdk -o subformat=twoGbMaxExtentSparse",
        "vmdk -o subformat=monolithicFlat",
        "vpc -o subformat=fixed",
        "vpc -o subformat=dynamic",
        "vhdx -o block_size=1M"
      })
  void survivesMutation(String format) throws IOException {
    Qemu qemu = new Qemu(folder);
    qemu.raw("base", 128 * Sizes.KIB, 1);
    qemu.raw("in", 256 * Sizes.KIB, 2);
    qemu.img("convert -f raw -O " + format + " in disk.vmdk");
    Path image = folder.resolve("disk.vmdk");
    byte[] original = Files.readAllBytes(image);
    List<Integer> sectors = metadataSectors(original);
    int faults = 0;
    for (int round = 0; round < ROUNDS; round++) {
      SplittableRandom random = new SplittableRandom(round);
      List<Integer> touched = new ArrayList<>();
      for (int count = 1 + random.nextInt(3); count > 0; count--) {
        // Headers are at the start and footers at the end, so both are favoured.
        int pick = random.nextInt(1 + random.nextInt(sectors.size()));
        int start = sectors.get(random.nextInt(3) == 0 ? sectors.size() - 1 : pick);
        touched.add(start);
        Resolved.patch(image, start, mutated(original, start, random));
      }
      long time = THREAD.getCurrentThreadCpuTime();
      long memory = THREAD.getCurrentThreadAllocatedBytes();
      try {
        faults += readsCleanly(image) ? 0 : 1;
      } catch (RuntimeException e) {
        throw new AssertionError("round " + round, e);
      }
      assertThat(THREAD.getCurrentThreadCpuTime() - time)
          .as("round %d", round)
          .isLessThan(TimeUnit.SECONDS.toNanos(10));
      assertThat(THREAD.getCurrentThreadAllocatedBytes() - memory)
          .as("round %d", round)
          .isLessThan(64 * Sizes.MIB);
      for (int start : touched) {
        Resolved.patch(image, start, structureAt(original, start));
      }
    }
    assertThat(faults).as("mutants that were found out").isBetween(1, ROUNDS - 1);
  }

  /**
   * The starts of sectors that hold headers or tables, which have many zeros, and of some others.
   */
  private static List<Integer> metadataSectors(byte[] file) {
    List<Integer> starts = new ArrayList<>();
    for (int start = 0; start < file.length; start += 512) {
      int end = Math.min(file.length, start + 512);
      long zeros = IntStream.range(start, end).filter(i -> file[i] == 0).count();
      if (zeros < 512 && (zeros > 32 || start % (32 * Sizes.KIB) == 0)) {
        starts.add(start);
      }
    }
    return starts;
  }

  /** A sector, or all of a structure that starts in it and has a checksum. */
  private static ByteBuffer structureAt(byte[] file, int start) {
    int length =
        switch (new String(file, start, 4, StandardCharsets.ISO_8859_1)) {
          case "cxsp" -> 1024;
          case "head" -> 4096;
          case "regi" -> 65536;
          default -> 512;
        };
    return ByteBuffer.wrap(Arrays.copyOfRange(file, start, Math.min(file.length, start + length)));
  }

  private static ByteBuffer mutated(byte[] file, int start, SplittableRandom random) {
    ByteBuffer bytes = structureAt(file, start);
    bytes.order(random.nextBoolean() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    int at = random.nextInt(random.nextBoolean() ? 80 : Math.min(512, bytes.limit()) - 8);
    long edge = EDGES[random.nextInt(EDGES.length)];
    switch (random.nextInt(4)) {
      case 0 -> bytes.put(at, (byte) (bytes.get(at) ^ (1 << random.nextInt(8))));
      case 1 -> bytes.put(at, (byte) random.nextInt());
      case 2 -> bytes.putInt(at & -4, (int) edge);
      default -> bytes.putLong(at & -4, edge);
    }
    return withChecksum(bytes);
  }

  /** Without a mended checksum, no mutation would get as far as the fields. */
  private static ByteBuffer withChecksum(ByteBuffer bytes) {
    if (HeaderFields.has(bytes, 0, "head") || HeaderFields.has(bytes, 0, "regi")) {
      CRC32C crc = new CRC32C();
      crc.update(bytes.putInt(4, 0).array());
      bytes.order(ByteOrder.LITTLE_ENDIAN).putInt(4, (int) crc.getValue());
    } else if (HeaderFields.has(bytes, 0, "cone") || HeaderFields.has(bytes, 0, "cxsp")) {
      int at = bytes.limit() == 512 ? 64 : 36;
      bytes.order(ByteOrder.BIG_ENDIAN).putInt(at, 0);
      bytes.putInt(at, ~IntStream.range(0, bytes.limit()).map(i -> bytes.get(i) & 0xFF).sum());
    }
    return bytes;
  }

  private boolean readsCleanly(Path image) throws IOException {
    Resolved resolved = Resolved.of(access, List.of(folder), false, List.of(image));
    if (resolved.inputs().isEmpty()) {
      assertThat(resolved.onlyError()).contains("--images raw");
      return false;
    }
    boolean clean = true;
    try (Content disk = resolved.inputs().get(0).opener().open()) {
      long at = disk.nextData(0);
      for (int reads = 0; reads < 600 && at < disk.size(); reads++) {
        assertThat(disk.nextHole(at)).isGreaterThan(at);
        try {
          int count = disk.read(buffer.clear(), at);
          assertThat(count).isPositive().isEqualTo(buffer.position());
          at += count;
        } catch (ImageException damage) {
          clean = false;
          at += 4096;
        }
        at = disk.nextData(Math.min(at, disk.size()));
      }
    }
    return clean;
  }
}
