package dev.dedupscan.internal.source.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage and unsupported features are named, and never read as zeros. */
class ImageDamageTest {
  private static final int CLUSTER = 65536;
  private static final long OFFSET_MASK = 0xFFFFFFFE00L;

  @TempDir Path folder;
  private Qemu qemu;
  private Path image;

  @BeforeEach
  void findQemu() {
    qemu = new Qemu(folder);
    image = folder.resolve("disk.img");
  }

  @ParameterizedTest
  @CsvSource({
    "qcow2, 7, 01, qcow version 1",
    "qcow2, 23, 16, cluster size",
    "qcow2, 24, 7f, 1 PiB",
    "qcow2, 35, 01, encrypted",
    "qcow2, 36, 00000000, L1 table",
    "qcow2, 43, 01, past the end",
    "qcow2, 79, 02, marked corrupt",
    "qcow2, 79, 04, does not name it",
    "qcow2, 79, 40, feature bits",
    "qcow2, 104, 07, compression type 7",
    "vmdk, 0, 434f5744, damaged",
    "vmdk, 20, 03, grains",
    "vmdk, 56, ffffffffffffffff, footer is missing",
    "vmdk, 75, 0a, text mode",
    "vpc, 545, 77, checksum",
    "vhdx, 3145728, 00, metadata",
    "vdi, 76, 03, type 3",
    "qed, 0, 51, QED",
    "parallels, 0, 57, Parallels"
  })
  void aBadHeaderIsNamed(String format, long offset, String hex, String cause) throws IOException {
    qemu.img("create -f " + format + " disk.img 4M");
    Resolved.patch(image, offset, ByteBuffer.wrap(HexFormat.of().parseHex(hex)));
    Resolved resolved = Resolved.files(image);
    assertThat(resolved.onlyError()).contains(cause, "--images raw");
    assertThat(resolved.inputs()).isEmpty();
  }

  @Test
  void aDifferencingDiskIsNeverReadWithoutItsParent() throws IOException {
    qemu.img("create -f vpc disk.img 4M");
    ByteBuffer footer = ByteBuffer.wrap(Arrays.copyOf(Files.readAllBytes(image), 512));
    Resolved.patch(
        image, Files.size(image) - 512, footer.putInt(60, 4).putInt(64, footer.getInt(64) - 1));
    assertThat(Resolved.files(image).onlyError()).contains("needs a parent");

    qemu.img("create -f vhdx disk.img 4M");
    Resolved.patch(image, 3 * Sizes.MIB + CLUSTER + 4, ByteBuffer.wrap(new byte[] {2}));
    assertThat(Resolved.files(image).onlyError()).contains("required metadata is missing");
  }

  @Test
  void aVhdxSurvivesTheLossOfOneCopyOfItsHeaders() throws IOException {
    byte[] guest = convert("vhdx");
    Resolved.patch(image, 2 * CLUSTER, ByteBuffer.allocate(2 * CLUSTER));
    assertThat(Resolved.files(image).onlyBytes()).isEqualTo(guest);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "qcow2",
        "qcow2 -c",
        "qcow2 -c -o compression_type=zstd",
        "vmdk",
        "vmdk -o subformat=streamOptimized",
        "vpc -o force_size=on",
        "vhdx -o block_size=1M"
      })
  void aCutOffImageLosesBlocksButInventsNone(String format) throws IOException {
    byte[] guest = convert(format);
    try (FileChannel file = FileChannel.open(image, StandardOpenOption.WRITE)) {
      file.truncate(file.size() - (format.startsWith("vpc") ? 1200_000 : 150_000));
    }
    assertThat(lostBlocks(Resolved.access(), guest, "damaged")).isBetween(30, 120);
  }

  @Test
  void aBadTableEntryLosesOnlyItsCluster() throws IOException {
    byte[] guest = convert("qcow2");
    Resolved.patch(image, l2Table() + 8, ByteBuffer.allocate(8).putLong(0x200));
    assertThat(lostBlocks(Resolved.access(), guest, "L2 entry")).isEqualTo(16);
  }

  @Test
  void anUnreadableTableIsTriedOnce() throws IOException {
    byte[] guest = convert("qcow2");
    CountingStorage storage = new CountingStorage();
    storage.badSector = l2Table();
    assertThat(lostBlocks(storage.access, guest, "Input/output error")).isEqualTo(256);
    assertThat(storage.reads.get()).isLessThan(20);
  }

  @Test
  void aBadSectorLosesOneCompressedCluster() throws IOException {
    byte[] guest = convert("qcow2 -c");
    CountingStorage storage = new CountingStorage();
    storage.badSector = Files.size(image) - 10_000;
    assertThat(lostBlocks(storage.access, guest, "Input/output error")).isEqualTo(16);
    assertThat(storage.reads.get()).isLessThan(50);
  }

  @Test
  void aFlippedBitInAGrainFailsItsChecksum() throws IOException {
    byte[] guest = convert("vmdk -o subformat=streamOptimized");
    int at = CLUSTER + 5000;
    Resolved.patch(
        image, at, ByteBuffer.allocate(1).put((byte) (Files.readAllBytes(image)[at] ^ 4)));
    assertThat(lostBlocks(Resolved.access(), guest, "compressed")).isEqualTo(16);
  }

  private byte[] convert(String format) throws IOException {
    byte[] guest = new byte[Sizes.MIB];
    Random random = new Random(1);
    for (int i = 0; i < guest.length; i++) {
      guest[i] = (byte) (1 + random.nextInt(32));
    }
    Files.write(folder.resolve("in"), guest);
    qemu.img("convert -f raw -O " + format + " in disk.img");
    return guest;
  }

  private long l2Table() throws IOException {
    ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(image));
    return file.getLong((int) file.getLong(40)) & OFFSET_MASK;
  }

  /** Reads in the steps of a retry. What does not fail with {@code cause} must be right. */
  private int lostBlocks(FileAccess access, byte[] guest, String cause) throws IOException {
    int lost = 0;
    try (Content disk = Resolved.of(access, List.of(image), false, List.of(image)).openOnly()) {
      assertThat(Resolved.dataRanges(disk)).containsExactly(0L, (long) guest.length);
      for (int at = 0; at < guest.length; at += 4096) {
        try {
          assertThat(Resolved.read(disk, at, 4096))
              .isEqualTo(Arrays.copyOfRange(guest, at, at + 4096));
        } catch (IOException e) {
          assertThat(e).hasMessageContaining(cause);
          lost++;
        }
      }
    }
    return lost;
  }
}
