package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that only start like an image, and images that are not as most programs write them. */
class UnusualImageTest extends FolderTest {
  @ParameterizedTest
  @ValueSource(strings = {"qcow2", "vmdk", "vpc", "vdi"})
  void aRawFileThatStartsLikeAnEmptyImageIsCounted(String format) throws IOException {
    noise("disk.raw", 20 * MIB);
    new Qemu(dir).img("create -f " + format + " empty.img 100g");
    shell.run("dd if=empty.img of=disk.raw conv=notrunc");
    Outcome outcome =
        json("scan ./disk.raw").assertCounts(Files.readAllBytes(dir.resolve("disk.raw")));
    assertThat(codes(outcome)).isNotEmpty();
    assertThat(codes(json("scan ./empty.img"))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "qcow2 -o preallocation=metadata",
        "qcow2 -o preallocation=full",
        "vhdx",
        "vdi -o static=on"
      })
  void aNewImageIsEmpty(String format) throws IOException {
    new Qemu(dir).img("create -f " + format + " new.img 16m");
    Outcome outcome = json("scan ./new.img").assertCounts(new byte[16 * MIB]);
    assertThat(codes(outcome)).isEmpty();
  }

  @Test
  void aParentThatIsLeftInAnExportedVmdkIsIgnored() throws IOException {
    byte[] disk = noise("disk", MIB);
    new Qemu(dir).img("convert -O vmdk -o subformat=streamOptimized disk exported.vmdk");
    Path image = dir.resolve("exported.vmdk");
    DiskFiles.write(
        image,
        512 + Bytes.indexOf(DiskFiles.read(image, 512, 4096), (byte) 0),
        "ddb.uuid.parent=\"11111111-2222-3333-4444-555555555555\"\n"
            .getBytes(StandardCharsets.US_ASCII));
    json("scan ./exported.vmdk").assertCounts(disk);
  }

  @Test
  void aBaseThatIsNamedInJsonIsRefusedForThatReason() throws IOException {
    new Qemu(dir).img("create -f qcow2 -u -F raw -b json:{\"driver\":\"raw\"} top.qcow2 1m");
    assertThat(run("scan ./top.qcow2").assertCode(3).out()).contains("json: form");
  }

  @Test
  void theOldBytesOfZeroedClustersAreNoSignOfARawDisk() throws IOException {
    noise("disk", 4 * MIB);
    Qemu qemu = new Qemu(dir);
    qemu.img("convert -O qcow2 disk zeroed.img");
    qemu.io("qcow2", "zeroed.img", "write -z 0 4m");
    assertThat(codes(json("scan ./zeroed.img").assertCounts(new byte[4 * MIB]))).isEmpty();
  }
}
