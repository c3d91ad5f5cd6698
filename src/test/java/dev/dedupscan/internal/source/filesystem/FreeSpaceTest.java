package dev.dedupscan.internal.source.filesystem;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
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
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each map is compared with what the file system's own tools say of it. */
class FreeSpaceTest {
  @TempDir Path dir;
  private Shell shell;
  private Path image;

  @BeforeEach
  void makeFiles() throws IOException {
    shell = new Shell(dir);
    image = dir.resolve("fs");
    Files.createDirectories(dir.resolve("files"));
    Files.createDirectories(dir.resolve("mnt"));
    for (int i = 0; i < 60; i++) {
      Files.write(dir.resolve("files/" + i), TestData.noise(i, 1 + 3000 * i));
    }
  }

  @AfterEach
  void unmount() throws IOException {
    shell.close();
  }

  private FreeSpace map(String type) throws IOException {
    try (Content bytes = DiskFiles.open(image)) {
      return new FreeSpace(type, bytes, () -> false);
    }
  }

  private RangeSet<Long> free(String type) throws IOException {
    FreeSpace space = map(type);
    RangeSet<Long> free = TreeRangeSet.create();
    try (Content bytes = DiskFiles.open(image)) {
      for (long at = 0; at < space.size(); ) {
        Window window = space.window(bytes, at);
        for (; at < window.end(); at = window.runEnd(at)) {
          if (window.isFree(at)) {
            free.add(Range.closedOpen(at, window.runEnd(at)));
          }
        }
      }
    }
    assertThat(space.freeBytes())
        .isEqualTo(
            free.asRanges().stream()
                .mapToLong(run -> run.upperEndpoint() - run.lowerEndpoint())
                .sum());
    return free;
  }

  private static long number(String text, String label) {
    Matcher found = Pattern.compile(label + "\\s*[:=]\\s*(\\d+)").matcher(text);
    return found.find() ? Long.parseLong(found.group(1)) : -1;
  }

  private void makeExt(String options, String size) throws IOException {
    shell.assume("command -v mke2fs debugfs");
    shell.run("mke2fs -q -F -E lazy_journal_init=1 " + options + " -d files fs " + size);
    shell.run("seq -f 'rm %g' 0 2 59 | debugfs -w -f - fs");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ext2 | -t ext2 -b 1024 | 41001k",
        "ext2 | -t ext2 -b 2048 -O ^sparse_super,^resize_inode | 200m",
        "ext3 | -t ext3 -b 4096 | 600m",
        "ext4 | -t ext4 -b 4096 | 8g",
        "ext4 | -t ext4 -b 1024 -O ^64bit,^flex_bg | 300m",
        "ext4 | -t ext4 -b 4096 -O ^metadata_csum,uninit_bg,64bit | 4g",
        "ext4 | -t ext4 -b 1024 -O ^metadata_csum,uninit_bg,^64bit | 100m",
        "ext4 | -t ext4 -b 1024 -O meta_bg,^resize_inode | 700m",
        "ext4 | -t ext4 -b 1024 -O meta_bg,^resize_inode,^flex_bg,^sparse_super | 400m",
        "ext4 | -t ext4 -b 4096 -O bigalloc -C 65536 | 20g",
        "ext4 | -t ext4 -b 1024 -O bigalloc,meta_bg,^resize_inode -C 4096 | 1500m",
        "ext4 | -t ext4 -b 1024 -O bigalloc -C 16384 | 900m",
        "ext4 | -t ext4 -b 4096 -O sparse_super2,metadata_csum_seed -g 4096 | 500m",
        "ext4 | -t ext4 -b 65536 | 12g"
      })
  void extAgreesWithDumpe2fs(String type, String options, String size) throws IOException {
    makeExt(options, size);
    String dump = shell.run("dumpe2fs fs");
    long block = number(dump, "Block size");
    long cluster = Math.max(block, number(dump, "Cluster size"));
    RangeSet<Long> expected = TreeRangeSet.create();
    for (String line : dump.lines().filter(each -> each.startsWith("  Free blocks: ")).toList()) {
      for (Matcher run = Pattern.compile("(\\d+)(?:-(\\d+))?").matcher(line); run.find(); ) {
        long last = Long.parseLong(run.group(run.group(2) == null ? 1 : 2));
        expected.add(
            Range.closedOpen(Long.parseLong(run.group(1)) * block, last * block + cluster));
      }
    }
    assertThat(expected.asRanges()).hasSizeGreaterThan(20);
    assertThat(free(type)).isEqualTo(expected);
    assertThat(map(type).isApproximate()).isFalse();
    assertThat(ExtSuperblock.typeIn(ByteBuffer.wrap(DiskFiles.read(image, 0, 4096))))
        .isEqualTo(type)
        .isEqualTo(shell.run("blkid -p -o value -s TYPE fs"));
  }

  @Test
  void anUncleanExtLosesOnlyTheGroupsThatDoNotAddUp() throws IOException {
    makeExt("-t ext4 -b 1024", "40m");
    RangeSet<Long> before = free("ext4");
    shell.run(
        "printf 'set_bg 2 free_blocks_count 7\\nset_bg 2 checksum calc\\n' | debugfs -w -f - fs");
    assertThatThrownBy(() -> map("ext4")).hasMessageContaining("does not match its group");
    shell.run("debugfs -n -w -R 'feature needs_recovery' fs");
    assertThat(map("ext4").isApproximate()).isTrue();
    before.remove(Range.closedOpen((2 * 8192 + 1) * 1024L, (3 * 8192 + 1) * 1024L));
    assertThat(free("ext4")).isEqualTo(before);
  }

  private void makeXfs(String options) throws IOException {
    shell.assume("command -v mkfs.xfs xfs_db");
    shell.run("truncate -s 400m fs; mkfs.xfs -q " + options + " fs");
  }

  private RangeSet<Long> freeByXfsDb() throws IOException {
    String geometry = shell.run("xfs_db -r -c 'sb 0' -c 'print blocksize agblocks agcount' fs");
    long block = number(geometry, "blocksize");
    RangeSet<Long> expected = TreeRangeSet.create();
    for (long group = 0; group < number(geometry, "agcount"); group++) {
      long first = group * number(geometry, "agblocks");
      String tree = shell.run("xfs_db -r -c 'agf " + group + "' -c 'addr bnoroot' -c btdump fs");
      for (Matcher run = Pattern.compile("\\d+:\\[(\\d+),(\\d+)]").matcher(tree); run.find(); ) {
        long start = (first + Long.parseLong(run.group(1))) * block;
        expected.add(Range.closedOpen(start, start + Long.parseLong(run.group(2)) * block));
      }
    }
    return expected;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-m crc=0",
        "-m crc=0 -b size=512 -l version=1",
        "-b size=65536",
        "-s size=4096 -m rmapbt=1 -l su=256k",
        "-d agsize=70000k"
      })
  void aNewXfsAgreesWithXfsDb(String options) throws IOException {
    makeXfs(options);
    assertThat(free("xfs")).isEqualTo(freeByXfsDb());
    assertThat(map("xfs").isApproximate()).isFalse();
  }

  @Test
  void aFragmentedXfsAgreesWithXfsDbAndIsApproximateWhileMounted() throws IOException {
    makeXfs("-b size=1024");
    shell.mount("-o loop fs", "mnt");
    shell.run(
        "cp -r files mnt; fallocate -l 60m mnt/comb; seq -f 'fpunch %.0f 4096' 0 8192 60000000 | xfs_io mnt/comb; sync -f mnt");
    assertThat(map("xfs").isApproximate()).isTrue();
    shell.close();
    assertThat(map("xfs").isApproximate()).isFalse();
    assertThat(free("xfs"))
        .isEqualTo(freeByXfsDb())
        .satisfies(free -> assertThat(free.asRanges()).hasSizeGreaterThan(7000));
  }

  private void makeNtfs(String options, String size) throws IOException {
    shell.assume("command -v mkntfs ntfscp");
    shell.run(
        "truncate -s "
            + size
            + " fs; mkntfs -q -F -Q "
            + options
            + " fs; for i in 1 30 59; do ntfscp -q fs files/$i $i; done");
  }

  private void assertAgreesWithNtfsTools() throws IOException {
    String info = shell.run("ntfsinfo -f -m fs; ntfscat -f -i 6 fs > bitmap");
    long cluster = number(info, "Cluster Size");
    BitSet used = BitSet.valueOf(Files.readAllBytes(dir.resolve("bitmap")));
    RangeSet<Long> expected = TreeRangeSet.create();
    for (int at = used.nextClearBit(0);
        at < number(info, "Volume Size in Clusters");
        at = used.nextClearBit(used.nextSetBit(at))) {
      expected.add(Range.closedOpen(at * cluster, used.nextSetBit(at) * cluster));
    }
    assertThat(free("ntfs")).isEqualTo(expected);
    assertThat(map("ntfs").freeBytes()).isEqualTo(number(info, "Free Clusters") * cluster);
  }

  @ParameterizedTest
  @CsvSource({
    "-c 512,100m",
    "-c 4096,2g",
    "-s 4096,50m",
    "-c 65536,1g",
    "-c 131072,1g",
    "-c 2097152,2g"
  })
  void ntfsAgreesWithNtfsinfo(String options, String size) throws IOException {
    makeNtfs(options, size);
    assertAgreesWithNtfsTools();
    assertThat(map("ntfs").isApproximate()).isFalse();
  }

  /** The first cluster and the length of each run of a file's data. */
  private List<List<Long>> runsByNtfsinfo(int file) throws IOException {
    String info = shell.run("ntfsinfo -f -v -i " + file + " fs");
    return Pattern.compile("(?m)^\\s+0x\\w+\\s+0x(\\w+)\\s+0x(\\w+)$")
        .matcher(info.substring(info.indexOf("Dumping attribute $DATA")))
        .results()
        .map(run -> List.of(Long.parseLong(run.group(1), 16), Long.parseLong(run.group(2), 16)))
        .toList();
  }

  @Test
  void aResizedNtfsIsDirty() throws IOException {
    makeNtfs("-c 512", "20m");
    shell.run("truncate -s 300m fs; ntfsresize -f -f -P fs");
    assertAgreesWithNtfsTools();
    assertThat(map("ntfs").isApproximate()).isTrue();
  }

  @Test
  void aFragmentedNtfsBitmapIsFollowed() throws IOException {
    makeNtfs("-c 512", "100m");
    int first = runsByNtfsinfo(6).get(0).get(0).intValue();
    // Clusters 1 to 30 of its 50 move 150,000 clusters on, and the last run steps back.
    DiskFiles.write(
        image, (first + 150_000) * 512L, DiskFiles.read(image, (first + 1) * 512L, 30 * 512));
    DiskFiles.write(image, (first + 1) * 512L, TestData.noise(1, 30 * 512));
    long at =
        number(shell.run("ntfsinfo -m fs"), "LCN of Data Attribute for FILE_MFT") * 512 + 6 * 1024;
    ByteBuffer record = DiskFiles.little(500).put(DiskFiles.read(image, at, 500));
    int data = record.getShort(20);
    while (record.getInt(data) != NtfsFileTable.DATA) {
      data += record.getInt(data + 4);
    }
    record
        .position(data + 64)
        .putShort((short) 0x0141)
        .putInt(first)
        .putShort((short) 0x1E41)
        .putInt(150_000)
        .putShort((short) 0x1341)
        .putInt(31 - 150_000)
        .putInt(0);
    record.putInt(data + 4, 88).putInt(data + 88, -1).putInt(24, data + 96);
    DiskFiles.write(image, at, record.array());
    assertThat(runsByNtfsinfo(6)).hasSize(3);
    assertAgreesWithNtfsTools();
  }

  @Test
  void runsThatFillSeveralRecordsAreFollowed() throws IOException {
    makeNtfs("-c 512", "20m");
    shell.run(
        "for i in $(seq 346 700); do ntfsfallocate -o $((i * 512)) -l 512 fs 59; ntfsfallocate -o $((i * 512)) -l 512 fs 30; done");
    int file = Integer.parseInt(shell.run("ntfsls -i fs | awk '$2 == 59 {print $1}'"));
    assertThat(shell.run("ntfsinfo -i " + file + " fs")).contains("$ATTRIBUTE_LIST");
    try (Content bytes = DiskFiles.open(image)) {
      Mapping runs =
          new NtfsFileTable(bytes, Structures.read(bytes, 0, 512), 9, 40_000).data(file, 0);
      assertThat(
              Lists.transform(
                  runs.stripes(),
                  run -> List.of(run.start() / 512, (run.end() - run.start()) / 512)))
          .isEqualTo(runsByNtfsinfo(file));
    }
  }

  @Test
  void anNtfsBitmapOfZerosIsDamage() throws IOException {
    makeNtfs("-c 4096", "20m");

    DiskFiles.write(image, runsByNtfsinfo(6).get(0).get(0) * 4096, new byte[4096]);
    assertThatThrownBy(() -> map("ntfs")).hasMessageContaining("shows its own files as free");
  }

  @ParameterizedTest
  @ValueSource(longs = {4096, 65536})
  void swapIsFreeButForItsHeader(long page) throws IOException {
    shell.run("truncate -s 10m fs; mkswap -q -p " + page + " fs 8192");
    assertThat(free("swap").asRanges()).containsExactly(Range.closedOpen(page, 8L << 20));
  }

  /** Only NTFS and swap have nothing to check a wrong value against. */
  @ParameterizedTest
  @CsvSource({
    "ext2,-t ext2 -b 1024 -N 80",
    "ext4,-t ext4 -b 1024 -N 80 -O ^has_journal",
    "xfs,",
    "xfs,-m crc=0",
    "ntfs,",
    "swap,"
  })
  void damageIsNeverFreeSpace(String type, String options) throws IOException {
    switch (type) {
      case "xfs" -> makeXfs(Strings.nullToEmpty(options));
      case "ntfs" -> makeNtfs("-c 4096", "8m");
      case "swap" -> shell.run("truncate -s 1m fs; mkswap -q fs");
      default -> makeExt(options, "20m");
    }
    RangeSet<Long> truly = free(type);
    Mutations.run(
        image,
        DiskFiles.writtenSectors(image, type.startsWith("ext") ? 90_000 : 30_000),
        () -> {
          try {
            RangeSet<Long> free = free(type);
            assertThat(truly.enclosesAll(free) || type.equals("ntfs") || type.equals("swap"))
                .isTrue();
            return false;
          } catch (Content.DamageException e) {
            return true;
          }
        });
  }

  /** The header is that of libvshadow's description of the format. */
  @Test
  void ntfsWithShadowCopiesIsCountedWhole() throws IOException {
    makeNtfs("", "50m");
    ByteBuffer header = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);
    header
        .putInt(0x3808876b)
        .putShort((short) 0xc176)
        .putShort((short) 0x4e48)
        .put(HexFormat.of().parseHex("b7ae04046e6cc752"))
        .putInt(1)
        .putInt(1);
    DiskFiles.write(dir.resolve("fs"), 7680, header.array());
    assertAgreesWithNtfsTools();
    DiskFiles.write(dir.resolve("fs"), 7680, header.putLong(48, 1 << 20).array());
    assertThatThrownBy(() -> map("ntfs")).hasMessageContaining("shadow copies");
  }
}
