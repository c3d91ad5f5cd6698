package dev.dedupscan.internal.source.partition;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.testing.DiskFiles;
import dev.dedupscan.testing.Mutations;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The tables are written by fdisk and LVM themselves. */
class DiskLayoutTest {
  private static final long MIB = 1 << 20;

  @TempDir Path dir;
  private Shell shell;
  private Path disk;

  @BeforeEach
  void makeDisk() throws IOException {
    shell = new Shell(dir);
    shell.assume("command -v sfdisk mkswap; truncate -s 64m disk");
    disk = dir.resolve("disk");
  }

  @AfterEach
  void detach() throws IOException {
    shell.close();
  }

  private DiskLayout layout() throws IOException {
    try (Content bytes = DiskFiles.open(disk)) {
      return new DiskLayout(bytes);
    }
  }

  private List<String> regions() throws IOException {
    return layout().root.inner().stream()
        .map(
            one ->
                one.place()
                    + " "
                    + one.type()
                    + (one.isPlaced()
                        ? " " + one.mapping().stripes().get(0).start() + "+" + one.size()
                        : ": " + one.doubt()))
        .toList();
  }

  private void partition(int sectorBytes, String... lines) throws IOException {
    Files.write(dir.resolve("script"), List.of(lines));
    shell.run("printf 'I\\nscript\\nw\\n' | fdisk -b " + sectorBytes + " disk");
  }

  private void swapAt(long offset) throws IOException {
    shell.run("truncate -s 64k swap; mkswap -q swap");
    DiskFiles.write(disk, offset, Files.readAllBytes(dir.resolve("swap")));
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 4096})
  void readsPrimaryAndLogicalPartitions(int sector) throws IOException {
    partition(
        sector,
        "label: dos",
        "start=63,size=900",
        "start=2048,size=9000,type=5",
        "start=4096,size=500",
        "start=7001,size=400");
    swapAt(63L * sector);
    swapAt(7001L * sector);
    assertThat(regions())
        .containsExactly(
            "partition 1 swap " + 63 * sector + "+" + 900 * sector,
            "partition 5 unknown " + 4096 * sector + "+" + 500 * sector,
            "partition 6 swap " + 7001 * sector + "+" + 400 * sector);
    assertThat(layout().misaligned)
        .isEqualTo(
            sector == 4096
                ? List.of()
                : List.of("partition 1 starts at sector 63", "partition 6 starts at sector 7001"));
  }

  @ParameterizedTest
  @ValueSource(ints = {512, 4096})
  void readsAGptAndLeavesOutWhatHoldsNoFiles(int sector) throws IOException {
    partition(
        sector,
        "label: gpt",
        "first-lba: 34",
        "start=34,size=100,type=21686148-6449-6E6F-744E-656564454649",
        "start=2048,size=1000");
    swapAt(2048L * sector);
    assertThat(regions())
        .containsExactly("partition 2 swap " + 2048 * sector + "+" + 1000 * sector);
    assertThat(layout().misaligned).isEmpty();
    DiskFiles.write(disk, 2L * sector + 300, new byte[] {1});
    assertThat(layout().root.doubt()).isEqualTo("its GPT fails its checksum");
    DiskFiles.write(disk, 0, new byte[512]);
    assertThat(layout().isDisk()).isEqualTo(sector == 512);
  }

  @Test
  void whatIsAmbiguousOrCutShortIsNotLookedInto() throws IOException {
    partition(
        512,
        "label: dos",
        "start=2048,size=2048",
        "start=4096,size=2048",
        "start=8192,size=100000");
    swapAt(MIB);
    swapAt(2 * MIB);
    DiskFiles.write(disk, MIB, "XFSB".getBytes(UTF_8));
    // An array with its metadata at the end shows its content at the start.
    DiskFiles.write(disk, 3 * MIB - 8192, DiskFiles.little(4).putInt(0xA92B4EFC).array());
    shell.run("truncate -s 32m disk");
    assertThat(layout().root.inner())
        .extracting(Region::doubt)
        .containsExactly(
            "it also has the signature of swap",
            "it is a member of an array, a pool or a cache",
            "it reaches past the end of the disk");
    DiskFiles.write(disk, 4086, "SWAPSPACE2".getBytes(UTF_8));
    assertThat(layout().root.doubt())
        .isEqualTo("it has both a partition table and the signature of swap");
  }

  @Test
  void aSwapHeaderThatAnotherFileSystemLeftInPlaceIsNotBelieved() throws IOException {
    swapAt(0);
    DiskFiles.write(disk, 65536 + 1372, DiskFiles.little(4).putInt(0x19540119).array());
    assertThat(layout().root.type()).isEqualTo("ufs");
  }

  @Test
  void bootCodeAndNoiseAreNoDisk() throws IOException {
    for (int round = 0; round < 300; round++) {
      DiskFiles.write(disk, 0, TestData.noise(round, 4096));
      DiskFiles.write(disk, 510, new byte[] {0x55, (byte) 0xAA});
      assertThat(layout().isDisk()).isFalse();
    }
  }

  /** LVM writes its metadata without the kernel's help, as long as no volume is activated. */
  private String lvm(List<Path> devices, String... commands) throws IOException {
    shell.assume("command -v lvm");
    String options =
        " --driverloaded n --config 'backup{backup=0 archive=0}' --devices "
            + Joiner.on(',').join(devices)
            + " 2>>log\n";
    return shell.run(
        "export LVM_SYSTEM_DIR=$PWD\n"
            + Stream.of(commands)
                .map(command -> "lvm " + command + options)
                .collect(Collectors.joining()));
  }

  private List<Path> makeVolumeGroup() throws IOException {
    partition(512, "label: gpt", "start=2048,size=40960", "start=45056,size=40960");
    shell.run("truncate -s 20m other");
    List<Path> pv =
        List.of(
            shell.loopDevice("-o 1M --sizelimit 20M disk"),
            shell.loopDevice("-o 22M --sizelimit 20M disk"),
            shell.loopDevice("other"));
    String create = "lvcreate -q -y -an -Zn ";
    lvm(
        pv,
        "vgcreate -q -s 1m vg " + Joiner.on(' ').join(pv),
        create + "-n root -l 2 vg " + pv.get(0) + ":5-6",
        "lvextend -q -l +3 vg/root " + pv.get(1) + ":1-3",
        create + "-n striped -l 4 -i 2 -I 64k vg " + pv.get(0) + ":8-9 " + pv.get(1) + ":10-11",
        create + "-n wide -l 1 vg " + pv.get(0) + ":0",
        "lvextend -q -l +1 vg/wide " + pv.get(2),
        create + "-n elsewhere -l 2 vg " + pv.get(2),
        create + "-n guest -l 4 vg " + pv.get(1) + ":12-15");
    return pv;
  }

  @Test
  void readsLinearAndStripedVolumesOnOneDisk() throws IOException {
    makeVolumeGroup();
    // The extents of each physical volume start 1 MiB into it.
    long first = 2 * MIB;
    long second = 23 * MIB;
    byte[] root = TestData.noise(1, 5 << 20);
    DiskFiles.write(disk, first + 5 * MIB, Arrays.copyOf(root, 2 << 20));
    DiskFiles.write(disk, second + MIB, Arrays.copyOfRange(root, 2 << 20, 5 << 20));
    byte[] striped = TestData.noise(2, 4 << 20);
    for (int chunk = 0; chunk < 64; chunk++) {
      DiskFiles.write(
          disk,
          (chunk % 2 == 0 ? first + 8 * MIB : second + 10 * MIB) + chunk / 2 * 65536L,
          Arrays.copyOfRange(striped, chunk << 16, chunk + 1 << 16));
    }
    shell.run("truncate -s 4m guest; echo start=2048 | sfdisk -q guest");
    DiskFiles.write(disk, second + 12 * MIB, DiskFiles.read(dir.resolve("guest"), 0, 512));
    swapAt(second + 13 * MIB);

    Map<String, Region> found = Maps.uniqueIndex(layout().root.inner(), Region::place);
    assertThat(found).containsOnlyKeys("vg/root", "vg/striped", "vg/wide", "vg/guest");
    assertThat(found.get("vg/wide").doubt()).isEqualTo("some of it lies on another disk");
    assertThat(found.get("vg/guest").inner())
        .extracting(Region::place, Region::type)
        .containsExactly(tuple("vg/guest partition 1", "swap"));
    try (Content bytes = DiskFiles.open(disk)) {
      assertThat(
              Structures.read(found.get("vg/root").mapping().view(bytes), 0, root.length).array())
          .isEqualTo(root);
      assertThat(
              Structures.read(found.get("vg/striped").mapping().view(bytes), 0, striped.length)
                  .array())
          .isEqualTo(striped);
    }
  }

  @Test
  void metadataThatWrapsAroundItsRingIsRead() throws IOException {
    List<Path> pv = List.of(shell.loopDevice("disk"));
    lvm(
        pv,
        "pvcreate -q --metadatasize 32k --dataalignment 32k " + pv.get(0),
        "vgcreate -q vg " + pv.get(0),
        "lvcreate -q -y -an -Zn -n lv -l 1 vg");
    boolean wrapped = false;
    for (int i = 0; i < 200 && !wrapped; i++) {
      lvm(pv, "vgchange -q --addtag " + "t".repeat(100) + i + " vg");
      ByteBuffer header =
          ByteBuffer.wrap(DiskFiles.read(disk, 4096, 512)).order(ByteOrder.LITTLE_ENDIAN);
      wrapped = header.getLong(40) + header.getLong(48) > header.getLong(32);
    }
    assertThat(wrapped).isTrue();
    assertThat(layout().root.inner()).extracting(Region::place).containsExactly("vg/lv");
  }

  private static final String GROUP =
      """
      vg { id = "a" seqno = 2 extent_size = 8 # 4 KiB
        physical_volumes { pv0 { id = "b-c" pe_start = 8 pe_count = 100 } }
        logical_volumes {
          pool { status = ["READ", "VISIBLE"] segment1 { start_extent = 0 extent_count = 9 type = "thin-pool"
            pool = "pool_tdata" } }
          pool_tdata { status = ["READ"]
            segment1 { start_extent = 0 extent_count = 9 type = "striped" stripe_count = 1 stripes = ["pv0", 0] } }
          lv { status = ["VISIBLE"]
            segment1 { start_extent = 0 extent_count = 8 type = "striped" stripe_count = 2 stripe_size = 8
              stripes = ["pv0", 20, "pv0", 40] } }
        }
      }
      """;

  private static List<Region> volumesIn(String text) throws IOException {
    LvmSection metadata = LvmSection.parse(text);
    Structures.check(metadata.sections.size() == 1, "no group");
    VolumeGroup group = new VolumeGroup(metadata);
    group.add(new PhysicalVolume("pv", 0, MIB, "bc", null));
    return group.volumes("");
  }

  @Test
  void aThinPoolIsNamedAndItsHiddenVolumesAreNotLookedInto() throws IOException {
    assertThat(volumesIn(GROUP))
        .extracting(Region::place, Region::doubt)
        .containsExactly(
            tuple("vg/pool", "it is a logical volume of type thin-pool"), tuple("vg/lv", null));
    assertThatThrownBy(() -> volumesIn(GROUP.replace("40]", "22]")))
        .hasMessageContaining("overlap");
  }

  /**
   * A checksum stops every mutation of a disk before the text is parsed, so the text is mutated
   * itself.
   */
  @Test
  void mutatedMetadataNeverLeadsOutOfItsVolume() {
    List<String> words = Splitter.on(' ').splitToList(GROUP);
    int refused = 0;
    for (int round = 0; round < 10 * Mutations.ROUNDS; round++) {
      SplittableRandom random = new SplittableRandom(round);
      List<String> mutant = new ArrayList<>(words);
      String other =
          random.nextBoolean()
              ? words.get(random.nextInt(words.size()))
              : Long.toString((1L << random.nextInt(64)) - random.nextInt(2));
      mutant.set(random.nextInt(words.size()), other);
      try {
        for (Region volume : volumesIn(String.join(" ", mutant))) {
          assertThat(volume.mapping().stripes())
              .allMatch(
                  stripe ->
                      stripe.start() > 0 && stripe.start() < stripe.end() && stripe.end() <= MIB);
        }
      } catch (IOException e) {
        refused++;
      }
    }
    assertThat(refused).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dos", "lvm"})
  void theRegionsOfAMutatedDiskStillCoverEachByteOnce(String kind) throws IOException {
    if (kind.equals("lvm")) {
      makeVolumeGroup();
    } else {
      partition(
          512,
          "label: dos",
          "start=63,size=900",
          "start=2048,size=9000,type=5",
          "start=4096,size=500",
          "start=7001,size=400");
    }
    List<String> sound = regions();
    Mutations.run(
        disk,
        DiskFiles.writtenSectors(disk, 5 * MIB),
        () -> {
          Region root = layout().root;
          long covered =
              Stream.concat(root.gaps().stream(), root.inner().stream().map(Region::mapping))
                  .mapToLong(Mapping::size)
                  .sum();
          assertThat(covered).isEqualTo(64 * MIB);
          return !regions().equals(sound);
        });
  }

  @Test
  void aSwapHeaderInAPartitionOfAnotherTypeIsNotTrusted() throws IOException {
    partition(512, "label: gpt", "start=2048,size=2048,type=S", "start=4096,size=2048,type=L");
    swapAt(MIB);
    swapAt(2 * MIB);
    assertThat(layout().root.inner())
        .extracting(Region::doubt)
        .containsExactly(null, "it has a swap header, but its partition is of another type");
  }

  private static String volume(String name, String status, String segment) {
    return "%s { status = [\"%s\"] segment1 { start_extent = 0 extent_count = 4 %s } }"
        .formatted(name, status, segment);
  }

  private static String linear(String member, int start) {
    return "type = \"striped\" stripe_count = 1 stripes = [\"%s\", %d]".formatted(member, start);
  }

  private static String groupOf(String... volumes) {
    return """
      vg { id = "a" seqno = 2 extent_size = 8
        physical_volumes { pv0 { id = "b-c" pe_start = 8 pe_count = 100 } pv1 { id = "d-e" pe_start = 8 pe_count = 100 } }
        logical_volumes { %s } }
      """
        .formatted(String.join("\n", volumes));
  }

  @Test
  void theOriginOfASnapshotIsCountedWhole() throws IOException {
    String group =
        groupOf(
            volume("root", "VISIBLE", linear("pv0", 0)),
            volume("snap", "READ", linear("pv0", 4)),
            volume(
                "snapshot0",
                "VISIBLE",
                "type = \"snapshot\" origin = \"root\" cow_store = \"snap\""),
            volume("home", "VISIBLE", linear("pv0", 8)));
    assertThat(volumesIn(group))
        .extracting(Region::place, Region::doubt)
        .containsExactly(
            tuple("vg/root", "it is the origin of a snapshot, which may still need its free space"),
            tuple("vg/snap", "it is a logical volume of type snapshot"),
            tuple("vg/home", null));
  }

  @ParameterizedTest
  @CsvSource({"raid1,true", "raid10,true", "raid5,false"})
  void theDisksOfAMirroredVolumeAreItsLegs(String type, boolean mirrored) throws IOException {
    String text =
        groupOf(
            volume(
                "lv",
                "VISIBLE",
                "type = \"" + type + "\" raids = [\"lv_rimage_0\", \"lv_rimage_1\"]"),
            volume("lv_rimage_0", "READ", linear("pv0", 0)),
            volume("lv_rimage_1", "READ", linear("pv1", 0)));
    List<MirrorLeg> legs = new ArrayList<>();
    for (String id : List.of("bc", "de")) {
      VolumeGroup group = new VolumeGroup(LvmSection.parse(text));
      group.add(new PhysicalVolume("pv", 0, MIB, id, null));
      legs.addAll(group.mirrorLegs());
    }
    assertThat(legs.size() == 2 && legs.get(0).mirrors(legs.get(1))).isEqualTo(mirrored);
  }
}
