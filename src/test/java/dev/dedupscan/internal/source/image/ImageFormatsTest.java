package dev.dedupscan.internal.source.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.testing.Qemu;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.zip.DeflaterOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each format's bytes and holes, against QEMU's reading of the same file. */
class ImageFormatsTest {
  private static final int SIZE = 5 * Sizes.MIB + 7 * 512;

  @TempDir Path folder;
  private Qemu qemu;

  @BeforeEach
  void findQemu() {
    qemu = new Qemu(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      qcow2 | -o compat=0.10
      qcow2 | -o compat=1.1
      qcow2 | -o cluster_size=512
      qcow2 | -o cluster_size=2M
      qcow2 | -o extended_l2=on
      qcow2 | -o preallocation=metadata
      qcow2 | -c
      qcow2 | -c -o compat=0.10,cluster_size=512
      qcow2 | -c -o compression_type=zstd
      qcow2 | -c -o compression_type=zstd,cluster_size=2M,extended_l2=on
      vmdk  | -o subformat=monolithicFlat
      vmdk  | -o subformat=monolithicSparse
      vmdk  | -o subformat=monolithicSparse,zeroed_grain=on
      vmdk  | -o subformat=twoGbMaxExtentFlat
      vmdk  | -o subformat=twoGbMaxExtentSparse
      vmdk  | -o subformat=streamOptimized
      vpc   | -o subformat=fixed
      vpc   | -o subformat=fixed,force_size=on
      vpc   | -o subformat=dynamic
      vpc   | -o subformat=dynamic,force_size=on
      vhdx  | -o subformat=dynamic,block_size=1M
      vhdx  | -o subformat=dynamic,block_size=8M,block_state_zero=off
      vhdx  | -o subformat=fixed,block_size=1M
      """)
  void equalsItsRawConversion(String format, String options) throws IOException {
    Path raw = qemu.raw("in", SIZE, options.hashCode());
    String name = format.equals("vmdk") ? "disk.vmdk" : "disk";
    qemu.img("convert -f raw -O " + format + " " + options + " in " + name);
    Files.delete(raw);
    assertSameAsQemu(format, name);
  }

  @Test
  void readsAChainOfMixedFormatsAndSizes() throws IOException {
    qemu.raw("base", SIZE, 1);
    qemu.img("create -f qcow2 -o compat=0.10,cluster_size=4k -b base -F raw short.qcow2 3M");
    qemu.io("qcow2", "short.qcow2", "write -P 1 4k 100k", "write -c -P 2 1M 4k");
    qemu.img("create -f qcow2 -o extended_l2=on -b short.qcow2 -F qcow2 long 9M");
    qemu.io(
        "qcow2",
        "long",
        "write -P 3 6k 2k",
        "write -z 10k 4k",
        "write -z 128k 128k",
        "write -P 4 8254k 6k");
    qemu.img("create -f qcow2 -b long -F qcow2 top.img 8704k");
    qemu.io(
        "qcow2", "top.img", "write -P 5 512k 128k", "write -z 576k 128k", "write -c -P 6 2M 64k");
    qemu.img("snapshot -c old top.img");
    qemu.io("qcow2", "top.img", "write -P 7 512k 1k");
    assertSameAsQemu("qcow2", "top.img");
  }

  @ParameterizedTest
  @ValueSource(strings = {"vmdk", "vpc", "vhdx"})
  void readsAnyFormatAsABase(String format) throws IOException {
    Path raw = qemu.raw("in", SIZE, 2);
    qemu.img("convert -f raw -O " + format + " in base");
    Files.delete(raw);
    qemu.img("create -f qcow2 -b base -F " + format + " top");
    qemu.io("qcow2", "top", "write -P 5 100k 200k");
    assertSameAsQemu("qcow2", "top");
  }

  @Test
  void readsAVmdkParentChain() throws IOException {
    Path raw = qemu.raw("in", 4 * Sizes.MIB, 3);
    qemu.img("convert -f raw -O vmdk -o subformat=monolithicFlat in base.vmdk");
    Files.delete(raw);
    qemu.img("create -f vmdk -o subformat=twoGbMaxExtentSparse -b base.vmdk -F vmdk mid.vmdk");
    qemu.io("vmdk", "mid.vmdk", "write -P 1 60k 100k");
    qemu.img("create -f vmdk -o zeroed_grain=on -b mid.vmdk -F vmdk top.vmdk");
    qemu.io("vmdk", "top.vmdk", "write -z 0 128k", "write -P 2 1M 3k");
    assertSameAsQemu("vmdk", "top.vmdk");
  }

  @Test
  void readsTheFooterFormOfAStream() throws IOException {
    byte[] guest = new byte[3 * 65536 + 1024];
    new Random(4).nextBytes(guest);
    Arrays.fill(guest, 65536, 2 * 65536, (byte) 0);
    Files.write(folder.resolve("disk.vmdk"), streamWithFooter(guest, 0, 2, 3));
    assertThat(Resolved.folder(folder).onlyBytes()).isEqualTo(guest);
    assertSameAsQemu("vmdk", "disk.vmdk");
  }

  /** The layout of an OVA's disk: grains, then tables, then a second header. */
  private static byte[] streamWithFooter(byte[] guest, int... grains) throws IOException {
    ByteBuffer file = ByteBuffer.allocate(Sizes.MIB).order(ByteOrder.LITTLE_ENDIAN);
    file.put(ascii("KDMV")).putInt(3).putInt(0x30001).putLong(guest.length / 512).putLong(128);
    file.putLong(1).putLong(1).putInt(512).putLong(0).putLong(-1).putLong(128);
    file.put(ascii("\0\n \r\n\1\0")).position(512);
    file.put(
        ascii(
            "# Disk DescriptorFile\nCID=1\nparentCID=ffffffff\ncreateType=\"streamOptimized\"\n"));
    file.put(ascii("RDONLY " + guest.length / 512 + " SPARSE \"renamed.vmdk\"\n")).position(65536);
    int[] table = new int[512];
    for (int grain : grains) {
      ByteArrayOutputStream packed = new ByteArrayOutputStream();
      try (OutputStream out = new DeflaterOutputStream(packed)) {
        out.write(guest, grain * 65536, Math.min(65536, guest.length - grain * 65536));
      }
      table[grain] = file.position() / 512;
      file.putLong(grain * 128L).putInt(packed.size()).put(packed.toByteArray());
      file.position((int) Sizes.roundUp(file.position(), 512));
    }
    int tableAt = marker(file, 4, 1);
    file.asIntBuffer().put(table);
    int directoryAt = marker(file.position(tableAt + 2048), 1, 2);
    file.putInt(tableAt / 512);
    int footerAt = marker(file.position(directoryAt + 512), 1, 3);
    file.put(file.array(), 0, 512).putLong(footerAt + 56, directoryAt / 512);
    return Arrays.copyOf(file.array(), footerAt + 1024);
  }

  private static int marker(ByteBuffer file, int sectors, int type) {
    int next = file.position() + 512;
    file.putLong(sectors).putInt(0).putInt(type).position(next);
    return next;
  }

  private static byte[] ascii(String text) {
    return text.getBytes(StandardCharsets.US_ASCII);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      qcow2 | compat=1.1                     | 16384
      qcow2 | extended_l2=on                 | 16384
      vmdk  | subformat=twoGbMaxExtentSparse | 9
      vpc   | force_size=on                  | 2000
      vhdx  | block_size=1M                  | 13
      """)
  void findsTheLittleDataOfAHugeDisk(String format, String options, long gib) throws IOException {
    qemu.img("create -f " + format + " -o " + options + " disk.vmdk " + gib + "G");
    long[] places = {4 * Sizes.GIB - 4096, 8 * Sizes.GIB + 5 * Sizes.MIB, gib * Sizes.GIB - 8192};
    for (int i = 0; i < places.length; i++) {
      qemu.io(format, "disk.vmdk", "write -P " + (i + 1) + " " + places[i] + " 8k");
    }
    CountingStorage storage = new CountingStorage();
    try (Content disk =
        Resolved.of(storage.access, List.of(folder), false, Resolved.filesIn(folder)).openOnly()) {
      assertThat(disk.size()).isEqualTo(gib * Sizes.GIB);
      List<Long> edges = Resolved.dataRanges(disk);
      assertThat(edges).hasSize(6);
      for (int i = 0; i < places.length; i++) {
        assertThat(edges.get(2 * i)).isBetween(places[i] - 2 * Sizes.MIB, places[i]);
        assertThat(edges.get(2 * i + 1)).isBetween(places[i] + 8192, places[i] + 3 * Sizes.MIB);
        assertThat(Resolved.read(disk, places[i], 8192)).containsOnly(i + 1);
      }
    }
    assertThat(storage.reads.get()).isLessThan(1000);
  }

  @Test
  void honoursTheSectorBitmapOfAVhd() throws IOException {
    qemu.img("create -f vpc -o force_size=on disk.vhd 2M");
    qemu.io("vpc", "disk.vhd", "write -P 9 0 2M");
    Path file = folder.resolve("disk.vhd");
    ByteBuffer vhd = ByteBuffer.wrap(Files.readAllBytes(file));
    int bitmap = vhd.getInt((int) vhd.getLong(512 + 16)) * 512;
    Resolved.patch(file, bitmap, ByteBuffer.wrap(new byte[] {(byte) 0b1011_1111, 0}));
    byte[] expected = new byte[2 * Sizes.MIB];
    Arrays.fill(expected, (byte) 9);
    Arrays.fill(expected, 512, 1024, (byte) 0);
    Arrays.fill(expected, 4096, 8192, (byte) 0);
    assertThat(Resolved.files(file).onlyBytes()).isEqualTo(expected);
  }

  @Test
  void readsAdjacentClustersAtOnce() throws IOException {
    qemu.img("create -f qcow2 disk 4M");
    qemu.io("qcow2", "disk", "write -P 1 0 4M");
    CountingStorage storage = new CountingStorage();
    try (Content disk =
        Resolved.of(storage.access, List.of(folder), false, Resolved.filesIn(folder)).openOnly()) {
      Resolved.read(disk, 0, 1);
      storage.reads.set(0);
      assertThat(disk.read(ByteBuffer.allocateDirect(4 * Sizes.MIB), 0)).isEqualTo(4 * Sizes.MIB);
      assertThat(storage.reads).hasValue(1);
    }
  }

  private void assertSameAsQemu(String format, String name) throws IOException {
    Resolved resolved = Resolved.folder(folder);
    assertThat(resolved.names()).containsExactly(name);
    assertThat(resolved.summary().images()).isEqualTo(1);
    assertThat(resolved.summary().notes())
        .hasSize(qemu.img("snapshot -l " + name).isBlank() ? 0 : 1);
    byte[] expected = qemu.guestBytes(format, name);
    assertThat(resolved.inputs().get(0).info().size()).isEqualTo(expected.length);
    assertThat(Arrays.mismatch(resolved.onlyBytes(), expected)).isEqualTo(-1);
    try (Content disk = resolved.openOnly()) {
      assertHoles(disk, expected, qemu.dataRanges(format, name));
      IntStream.range(0, 24).parallel().forEach(seed -> assertRandomRead(disk, expected, seed));
      assertThat(disk.read(ByteBuffer.allocate(1), disk.size())).isEqualTo(-1);
      assertThat(disk.changed()).isFalse();
    }
  }

  /** Holes hold only zeros, and include all that QEMU finds. It misses some of the host file's. */
  private static void assertHoles(Content disk, byte[] expected, List<Long> qemuData)
      throws IOException {
    byte[] dataOnly = new byte[expected.length];
    BitSet data = new BitSet();
    List<Long> edges = Resolved.dataRanges(disk);
    for (int i = 0; i < edges.size(); i += 2) {
      int start = edges.get(i).intValue();
      int end = edges.get(i + 1).intValue();
      System.arraycopy(expected, start, dataOnly, start, end - start);
      data.set(start, end);
    }
    assertThat(Arrays.mismatch(dataOnly, expected)).isEqualTo(-1);
    for (int i = 0; i < qemuData.size(); i += 2) {
      data.clear(qemuData.get(i).intValue(), qemuData.get(i + 1).intValue());
    }
    assertThat(data.nextSetBit(0)).as("data where QEMU has a hole").isEqualTo(-1);
  }

  private static void assertRandomRead(Content disk, byte[] expected, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    int start = random.nextInt(expected.length);
    int length = 1 + random.nextInt(Math.min(200_000, expected.length - start));
    try {
      assertThat(
              Arrays.mismatch(
                  Resolved.read(disk, start, length), 0, length, expected, start, start + length))
          .isEqualTo(-1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
