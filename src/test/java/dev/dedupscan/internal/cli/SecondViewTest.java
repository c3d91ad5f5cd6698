package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Data that a scan meets in two places counts once. The mounts and devices are real ones. */
class SecondViewTest extends FolderTest {
  private byte[] first;
  private byte[] second;

  @BeforeEach
  void makeFolders() throws IOException {
    first = noise("data/lower/a", 300_000);
    second = noise("data/lower/b", 100_000);
    shell.run("mkdir data/upper data/view work");
  }

  private void mountOverlay(String folder) throws IOException {
    shell.mount(
        "-t overlay -o lowerdir=%1$s/data/lower,upperdir=%1$s/data/upper,workdir=%1$s/work overlay"
            .formatted(folder),
        "data/view");
  }

  @ParameterizedTest
  @ValueSource(strings = {"$PWD", "."})
  void anOverlayAddsNothingToItsFolders(String folder) throws IOException {
    mountOverlay(folder);
    byte[] written = noise("data/view/c", 50_000);
    Outcome outcome = json("scan ./data").assertCounts(first, second, written);
    assertThat(codes(outcome)).containsExactly("same-data-skipped");
    assertThat(at(outcome, "warnings.0.message").getAsString()).contains("data/view");
    assertThat(codes(json("scan ./data/view").assertCounts(first, second, written))).isEmpty();
  }

  @Test
  void anOverlayIsReadForWhatOnlyItShows() throws IOException {
    mountOverlay("$PWD");
    byte[] written = noise("data/view/c", 50_000);
    json("scan ./data/view ./data/upper").assertCounts(first, second, written);
    json("scan ./data --exclude lower/*").assertCounts(first, second, written);
    json("scan ./data --exclude lower").assertCounts(first, second, written);
    shell.run("find $PWD/data -type f > list");
    json("scan --files-from ./list").assertCounts(first, second, written);
    run("scan ./data/view ./data/lower").assertRefused(2, "data/view", "data/lower", "only one");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-t fuse.bindfs $PWD/data/lower",
        "-t fuse.mergerfs $PWD/data/lower:$PWD/data/upper"
      })
  void aFuseViewAddsNothingToItsFolders(String mount) throws IOException {
    shell.mount(mount, "data/view");
    for (String paths :
        List.of("./data", "./data/view ./data/lower", "./data/lower/a ./data/view")) {
      assertThat(codes(json("scan " + paths).assertCounts(first, second)))
          .containsExactly("same-data-skipped");
    }
  }

  @Test
  void aCopyBesideAViewIsStillADuplicate() throws IOException {
    mountOverlay("$PWD");
    shell.run("cp -a data/lower data/copy");
    json("scan ./data").assertCounts(first, second, first, second);
  }

  @Test
  void aLoopDeviceAndItsMountAddNothingToTheBackingFile() throws IOException {
    shell.assume("mkdir -p disks/mounted; mke2fs -q -t ext4 -d data/lower disks/disk 8m");
    Path device = shell.loopDevice("-r disks/disk");
    shell.mount("-o ro " + device, "disks/mounted");
    byte[] disk = Files.readAllBytes(dir.resolve("disks/disk"));
    for (String paths : List.of("./disks", device + " ./disks/disk", "./disks/mounted " + device)) {
      assertThat(codes(json("scan " + paths).assertCounts(disk)))
          .containsExactly("same-data-skipped");
    }
    json("scan ./disks --exclude disk").assertCounts(first, second);
    json("scan ./disks/disk --save ./file.dds");
    for (String view : List.of(device.toString(), "./disks/mounted")) {
      json("scan --save ./view.dds " + view);
      run("report ./file.dds ./view.dds").assertRefused(1, "--allow-overlap");
    }
  }

  @Test
  void lookAlikesInTwoOverlaysBothCount() throws IOException {
    for (String name : List.of("one", "two")) {
      shell.run("mkdir -p views/%1$s upper-%1$s work-%1$s".formatted(name));
      shell.mount(
          "-t overlay -o lowerdir=$PWD/data/lower,upperdir=$PWD/upper-%1$s,workdir=$PWD/work-%1$s overlay"
              .formatted(name),
          "views/" + name);
    }
    byte[] one = noise("views/one/db", 20_000);
    byte[] two = noise("views/two/db", 20_000);
    shell.run("touch -d 2020-01-01 views/*/db");
    json("scan ./views").assertCounts(first, second, one, two);
  }

  @Test
  void whatWasJustWrittenToAMountIsFoundInItsBackingFile() throws IOException {
    shell.assume("mkdir -p disks/mounted; mke2fs -q -t ext4 disks/disk 24m");
    shell.mount("-o loop disks/disk", "disks/mounted");
    noise("disks/mounted/new", 4 * MIB);
    assertThat(number(json("scan ./disks"), "results.0.uniqueBytes")).isBetween(4L * MIB, 5L * MIB);
  }
}
