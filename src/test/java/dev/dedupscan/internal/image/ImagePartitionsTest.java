package dev.dedupscan.internal.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.input.DiskInspector;
import dev.dedupscan.internal.partition.PartitionCheck;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The notes about partitions and untrimmed data. */
class ImagePartitionsTest {
  @TempDir Path folder;
  private final ByteBuffer disk = ByteBuffer.allocate(2 * Sizes.MIB).order(ByteOrder.LITTLE_ENDIAN);

  @Test
  void namesMisalignedPrimaryAndLogicalPartitions() throws IOException {
    entry(0, 0, 0x07, 63, 900);
    entry(0, 1, 0x0F, 1023, 3000);
    entry(1023, 0, 0x83, 1, 500);
    entry(1023, 1, 0x05, 1025, 1000);
    entry(2048, 0, 0x83, 63, 500);
    entry(2048, 1, 0x05, 1025, 1000);
    assertThat(notes("disk"))
        .hasSize(2)
        .contains(DiskInspector.UNTRIMMED)
        .first()
        .asString()
        .contains("(partition 1 starts at sector 63, partition 6 starts at sector 2111)");
  }

  @Test
  void namesMisalignedGptPartitionsThatHoldFiles() throws IOException {
    gpt();
    assertThat(notes("disk").get(0)).contains("(partition 3 starts at sector 3001)");
    disk.put(1024 + 300, (byte) 1);
    assertThat(notes("disk"))
        .as("a table that fails its checksum")
        .containsExactly(DiskInspector.UNTRIMMED);
  }

  @Test
  void anAlignedDiskGetsOnlyTheNoteOnTrimming() throws IOException {
    assertThat(notes("blank")).isEmpty();
    assertThat(notes("blank.img")).isEmpty();
    disk.put(1080, (byte) 0x53).put(1081, (byte) 0xEF);
    assertThat(notes("ext4.img")).containsExactly(DiskInspector.UNTRIMMED);
    entry(0, 0, 0x83, 2048, 2048);
    assertThat(notes("disk")).containsExactly(DiskInspector.UNTRIMMED);
  }

  @Test
  void looksAtTheGuestOfAnImage() throws IOException {
    entry(0, 0, 0x07, 63, 900);
    Files.write(folder.resolve("in"), disk.array());
    new Qemu(folder).img("convert -c -O qcow2 in vm");
    assertThat(notes(Resolved.files(folder.resolve("vm")).inputs().get(0)))
        .hasSize(2)
        .first()
        .asString()
        .startsWith("vm is not aligned");
  }

  @Test
  void bootCodeAndNoiseAreNoPartitionTable() throws IOException {
    byte[] message =
        "\r\nBOOTMGR is missing\0\r\nPress Ctrl+Alt+Del to restart\r\n"
            .getBytes(StandardCharsets.US_ASCII);
    disk.put(440, message).putShort(510, (short) 0xAA55);
    assertThat(notes("ntfs")).isEmpty();
    Random random = new Random(1);
    byte[] noise = new byte[510];
    for (int round = 0; round < 1000; round++) {
      random.nextBytes(noise);
      disk.put(0, noise);
      assertThat(inspect()).isEmpty();
    }
  }

  @Test
  void aMutatedTableGivesAtMostOneNote() {
    Random random = new Random(2);
    for (int round = 0; round < 5000; round++) {
      Arrays.fill(disk.array(), 0, 2048, (byte) 0);
      gpt();
      disk.put(450, (byte) (round % 2 == 0 ? 0xEE : 0x05));
      disk.putInt(444 + 4 * random.nextInt(40), random.nextInt() >> random.nextInt(32));
      assertThat(inspect()).hasSizeLessThan(2);
    }
  }

  private void gpt() {
    entry(0, 0, 0xEE, 1, -1);
    disk.put(512, "EFI PART".getBytes(StandardCharsets.US_ASCII));
    disk.putLong(512 + 72, 2).putInt(512 + 80, 128).putInt(512 + 84, 128);
    disk.put(1024, "Hah!IdontNeedEFI".getBytes(StandardCharsets.US_ASCII)).putLong(1024 + 32, 34);
    disk.putLong(1152, 7).putLong(1152 + 32, 2048).putLong(1280, 7).putLong(1280 + 32, 3001);
    CRC32 crc = new CRC32();
    crc.update(disk.array(), 1024, 128 * 128);
    disk.putInt(512 + 88, (int) crc.getValue());
  }

  private void entry(int sector, int slot, int type, int start, int length) {
    int at = sector * 512 + 446 + 16 * slot;
    disk.put(at + 4, (byte) type).putInt(at + 8, start).putInt(at + 12, length);
    disk.putShort(sector * 512 + 510, (short) 0xAA55);
  }

  private List<String> notes(String name) throws IOException {
    return notes(
        Resolved.input(
            Resolved.access(), Files.write(folder.resolve(name), disk.array()), 0, false));
  }

  private List<String> notes(Input input) throws IOException {
    Findings findings = new Findings();
    List<Input> passed = new ArrayList<>();
    new DiskInspector(findings, passed::add).accept(input);
    assertThat(findings.summary().notes()).as("before a reader opens it").isEmpty();
    passed.get(0).opener().open().close();
    return findings.summary().notes();
  }

  private List<String> inspect() {
    Findings findings = new Findings();
    Content inMemory =
        new Content() {
          @Override
          public long size() {
            return disk.capacity();
          }

          @Override
          public int read(ByteBuffer into, long position) {
            int count = (int) Math.min(into.remaining(), size() - position);
            into.put(disk.array(), (int) position, count);
            return count > 0 ? count : -1;
          }

          @Override
          public void close() {}
        };
    PartitionCheck.inspect("disk", inMemory, findings);
    return findings.summary().notes();
  }
}
