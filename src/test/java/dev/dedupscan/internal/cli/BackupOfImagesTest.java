package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.Qemu;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backup program stores the files of disk images, while other systems store the disks. */
class BackupOfImagesTest extends FolderTest {
  /** The second clone overwrites all of its base, and one base is raw and has no telling name. */
  @BeforeEach
  void makeImages() throws IOException {
    Qemu qemu = new Qemu(dir);
    noise("first", 3 * MIB);
    noise("second", 3 * MIB);
    noise("vm/plain", 2 * MIB);
    noise("vm/notes", 5000);
    qemu.img("convert -O qcow2 first vm/base.qcow2");
    qemu.img("convert -O vmdk -o subformat=twoGbMaxExtentSparse second vm/split.vmdk");
    qemu.img("create -f qcow2 -F qcow2 -b base.qcow2 vm/same.qcow2");
    qemu.img("create -f qcow2 -F qcow2 -b base.qcow2 vm/top.qcow2");
    qemu.img("create -f qcow2 -F raw -b plain vm/onplain.qcow2");
    qemu.io("qcow2", "vm/top.qcow2", "write -s second 0 3m");
  }

  private long bytesOfFiles() throws IOException {
    return Long.parseLong(shell.run("cat vm/* | wc -c"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"restic", "borg", "kopia", "windows-dedup"})
  void aTargetThatStoresFilesCountsTheirOwnBytes(String target) throws IOException {
    Outcome outcome = json("scan ./vm -t " + target);
    assertThat(number(outcome, "targets.0.scannedBytes")).isEqualTo(bytesOfFiles());
    assertThat(at(outcome, "targets"))
        .isEqualTo(at(json("scan ./vm --images raw -t " + target), "targets"));
    assertThat(number(outcome, "targets.0.allocatedBytes")).isGreaterThanOrEqualTo(8 * MIB);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        " --volumes files",
        " --count-bases",
        " --min-size 1m",
        " --readers 1 --threads 1",
        " --align-partitions --skip-free-space",
        " --open-archives",
        " --fast"
      })
  void inOneScanEachTargetGetsWhatItWouldAlone(String options) {
    Outcome both = json("scan ./vm -b 4k -t restic -t zfs -t pbs --save ./both.dds" + options);
    Outcome disks = json("scan ./vm -b 4k -t zfs -t pbs" + options);
    Outcome files = json("scan ./vm -t restic" + options);
    for (String figure : List.of("allocatedBytes", "dataBytes", "scannedBytes")) {
      assertThat(at(both, "targets.0." + figure))
          .as(figure)
          .isEqualTo(at(files, "targets.0." + figure));
      assertThat(at(both, "targets.1." + figure))
          .as(figure)
          .isEqualTo(at(disks, "targets.0." + figure));
      assertThat(at(both, "targets.2." + figure))
          .as(figure)
          .isEqualTo(at(disks, "targets.1." + figure));
    }
    assertThat(at(both, "results.0.uniqueBytes")).isEqualTo(at(disks, "results.0.uniqueBytes"));
    assertThat(at(both, "input.bytes")).isEqualTo(at(disks, "input.bytes"));
    assertThat(at(json("report ./both.dds"), "targets")).isEqualTo(at(both, "targets"));
  }

  @Test
  void anExplicitChoiceDecidesForAllTargets() throws IOException {
    Outcome decoded = json("scan ./vm -t restic -t zfs --images auto");
    Outcome raw = json("scan ./vm -t restic -t zfs --images raw");
    for (String scanned : List.of("targets.0.scannedBytes", "targets.1.scannedBytes")) {
      assertThat(number(decoded, scanned)).isEqualTo(11 * MIB + 5000);
      assertThat(number(raw, scanned)).isEqualTo(bytesOfFiles());
    }
  }

  @Test
  void aResumedScanEndsWithTheSameFigures() {
    String scan = "scan ./vm -t windows-dedup -t vdo";
    assertThat(run(scan + " --checkpoint ./kept --rate 8m --time-limit 500ms").code())
        .isEqualTo(ExitCode.STOPPED);
    assertThat(at(json(scan + " --checkpoint ./kept"), "targets"))
        .isEqualTo(at(json(scan), "targets"));
  }

  @Test
  void scansWithAndWithoutImagesMerge() throws IOException {
    noise("other/file", MIB);
    json("scan ./vm -t restic -t zfs --save ./a.dds");
    json("scan ./other -t restic --save ./b.dds");
    assertThat(at(json("report ./a.dds ./b.dds -t restic"), "targets.0.allocatedBytes"))
        .isEqualTo(at(json("scan ./vm ./other -t restic"), "targets.0.allocatedBytes"));
  }
}
