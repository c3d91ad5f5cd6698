package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The halves of a mirror are refused as devices, and named in a warning as files. */
class MirrorTest extends FolderTest {
  private String devices;

  @BeforeEach
  void makeDisks() throws IOException {
    shell.run("truncate -s 128m a.img b.img");
    devices = shell.loopDevice("a.img") + " " + shell.loopDevice("b.img");
  }

  private void assertHalves(String remedy) throws IOException {
    run("scan " + devices).assertRefused(2, "mirror", remedy);
    assertThat(codes(json("scan ./a.img ./b.img"))).contains("mirror-halves");
    shell.run("cp a.img backup.img");
    assertThat(codes(json("scan ./a.img ./backup.img"))).doesNotContain("mirror-halves");
  }

  private void assertNoHalves() {
    json("scan " + devices);
    assertThat(codes(json("scan ./a.img ./b.img"))).doesNotContain("mirror-halves");
  }

  @Test
  void btrfsCountsAsAMirrorOnlyIfItMirrorsItsData() throws IOException {
    shell.assume("mkfs.btrfs -q -d raid1 -m raid1 " + devices);
    assertHalves("mounted");
    shell.run("mkfs.btrfs -q -f -d single -m raid1 " + devices);
    assertNoHalves();
  }

  /** Not every kernel has md, so the superblocks are written here, and blkid vouches for them. */
  private void makeArray(int level) throws IOException {
    for (int member = 0; member < 2; member++) {
      ByteBuffer block = ByteBuffer.allocate(4096).order(ByteOrder.LITTLE_ENDIAN);
      block
          .putInt(0, 0xa92b4efc)
          .putInt(4, 1)
          .put(16, TestData.noise(1, 16))
          .put(32, "host:data".getBytes(StandardCharsets.US_ASCII));
      block
          .putInt(72, level)
          .putInt(92, 2)
          .putLong(128, 2048)
          .putLong(136, 2048)
          .putLong(144, 8)
          .putInt(160, member);
      block.putInt(216, (int) foldedSum(block));
      DiskFiles.write(dir.resolve("ab".charAt(member) + ".img"), 4096, block.array());
    }
    assertThat(shell.run("sync a.img b.img; blkid -p b.img")).contains("linux_raid_member");
  }

  private static long foldedSum(ByteBuffer block) {
    long sum =
        IntStream.range(0, 64)
            .mapToLong(word -> Integer.toUnsignedLong(block.getInt(4 * word)))
            .sum();
    return sum + (sum >>> 32);
  }

  @Test
  void mdCountsAsAMirrorOnlyAtSuchALevel() throws IOException {
    makeArray(1);
    assertHalves("/dev/md/data");
    makeArray(0);
    assertNoHalves();
  }

  private void lvm(String command) throws IOException {
    shell.assume(
        "LVM_SYSTEM_DIR=$PWD lvm "
            + command
            + " --driverloaded n --config 'backup{backup=0 archive=0}' --devices "
            + devices.replace(' ', ','));
  }

  @Test
  void aVolumeGroupOverTwoDisksIsNoMirrorAndGetsNoWarning() throws IOException {
    lvm("vgcreate vg " + devices);
    lvm("lvcreate -an -Zn -n one -L 48m vg " + devices.substring(0, devices.indexOf(' ')));
    lvm("lvcreate -an -Zn -n two -L 48m vg " + devices.substring(devices.indexOf(' ')));
    shell.run(
        "for disk in a b; do mke2fs -qF -t ext4 -E offset=1048576,nodiscard $disk.img 48m; done; sync a.img b.img");
    assertNoHalves();
    assertThat(codes(json("scan --skip-free-space ./a.img ./b.img"))).isEmpty();
  }
}
