package dev.dedupscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.dedupscan.ScanSettings.Volumes;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.VolumeBreakdown.Volume;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Volumes by type, age and depth. Each file's size is a bit of its own, so a sum names the files.
 */
class VolumeGroupsTest {
  private static final Map<String, Long> BY_TYPE =
      Map.of("jpg", 1L + 2, "gz", 4L, "no extension", 8L + 16 + 32);
  private static final Map<String, Long> BY_AGE =
      Map.of(
          "under 30 days", 1L + 2,
          "30 to 90 days", 4L,
          "90 days to 1 year", 8L,
          "1 to 3 years", 16L,
          "over 3 years", 32L);

  @TempDir Path scratch;
  private Path root;

  @BeforeEach
  void makeTree() throws IOException {
    root = scratch.resolve("top");
    write("a/x/one.JPG", 1, -5);
    write("a/x/deep/two.jpg", 2, 29);
    write("a/y/three.tar.gz", 4, 31);
    write("a/.profile", 8, 91);
    write("b.d/README", 16, 366);
    write("mail.1699999999-M123P4-host", 32, 1100);
  }

  private Path write(String name, int size, int daysOld) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    Files.write(file, TestData.noise(size, size));
    return Files.setLastModifiedTime(
        file, FileTime.from(Instant.now().minus(Duration.ofDays(daysOld))));
  }

  private static Map<String, Long> sizes(Report report) {
    return report.results().get(0).volumes().volumes().stream()
        .filter(one -> one.bytes() > 0)
        .collect(Collectors.toMap(one -> one.name().replaceFirst(".*/top/", ""), Volume::bytes));
  }

  @Test
  void aTreeAndItsArchivesDivideAlike() throws IOException {
    new Shell(scratch).run("tar -cf all.tar top; find top | sort | zip -q -@ all.zip");
    for (String name : new String[] {"top", "all.tar", "all.zip"}) {
      ScanSettings.Builder settings =
          ScanSettings.builder().paths(scratch.resolve(name)).openArchives(name.contains("."));
      assertThat(sizes(Scan.run(settings.volumesAtDepth(2).build())))
          .isEqualTo(
              Map.of(
                  "a/x", 1L + 2,
                  "a/y", 4L,
                  "a/.profile", 8L,
                  "b.d/README", 16L,
                  "mail.1699999999-M123P4-host", 32L));
      assertThat(sizes(Scan.run(settings.volumes(Volumes.TYPES).build()))).isEqualTo(BY_TYPE);
      assertThat(sizes(Scan.run(settings.volumes(Volumes.AGE).build()))).isEqualTo(BY_AGE);
    }
  }

  @Test
  void mergedScansJoinTheirTypesUnlessOneIsLeftOut() throws IOException {
    write("b.d/again.jpg", 2, 0);
    List<Path> saved = new ArrayList<>();
    for (String folder : List.of("a", "b.d")) {
      saved.add(scratch.resolve(folder + ".dds"));
      try (Scan scan =
          Scan.start(
              byType().label(folder).paths(root.resolve(folder)).build(), ScanListener.NONE)) {
        scan.finish();
        scan.save(saved.get(saved.size() - 1));
      }
    }
    Report together = Scan.run(byType().paths(root.resolve("a"), root.resolve("b.d")).build());
    Path merged = scratch.resolve("merged.dds");
    SavedScans.of(saved).mergeInto(merged);

    assertThat(SavedScans.of(saved).report().results()).isEqualTo(together.results());
    assertThat(SavedScans.of(List.of(merged)).report().results()).isEqualTo(together.results());
    assertThat(sizes(SavedScans.of(saved).without("a").report())).containsEntry("b.d:jpg", 2L);
    assertThat(SavedScans.of(List.of(saved.get(0), merged)).difference().results().get(0).volumes())
        .extracting(Change.Volume::name, Change.Volume::addedBytes)
        .containsExactly(tuple("gz", 0L), tuple("jpg", 0L), tuple("no extension", 16L));
  }

  private static ScanSettings.Builder byType() {
    return ScanSettings.builder().volumes(Volumes.TYPES);
  }

  @Test
  void agesCountFromTheFirstRunOfAResumedScan() throws IOException {
    ScanSettings.Builder settings =
        ScanSettings.builder()
            .paths(root)
            .volumes(Volumes.AGE)
            .checkpoint(scratch.resolve("checkpoint"))
            .retryErrors(true);
    Path large = write("large", 1 << 20, 0);
    long started;
    try (Scan scan = Scan.start(settings.rate(4096).build(), ScanListener.NONE)) {
      scan.cancel();
      started = scan.finish().method().scans().get(0).startedMillis();
    }
    // By the clock of any later run, this file is over 30 days old.
    Files.setLastModifiedTime(
        write("edge", 64, 0), FileTime.fromMillis(started - Duration.ofDays(30).toMillis() + 1));

    assertThatThrownBy(() -> Scan.run(settings.volumesAtDepth(2).build()))
        .hasMessageContaining("--volumes age");
    assertThat(sizes(Scan.run(settings.volumes(Volumes.AGE).rate(1 << 30).build())))
        .containsEntry("under 30 days", 1 + 2 + 64 + Files.size(large))
        .containsEntry("30 to 90 days", 4L);
  }

  @Test
  void aStreamCountsAsAFileOfItsName() throws IOException {
    byte[] bytes = TestData.noise(1, 300_000);
    Report streamed = Scan.run(ScanSettings.builder().build(), new ByteArrayInputStream(bytes));
    Path file = Files.write(scratch.resolve("file"), bytes);
    assertThat(streamed.results())
        .isEqualTo(Scan.run(ScanSettings.builder().paths(file).build()).results());

    InputStream closed = InputStream.nullInputStream();
    closed.close();
    InputStream failing = new SequenceInputStream(new ByteArrayInputStream(bytes), closed);
    ScanSettings byType = ScanSettings.builder().volumes(Volumes.TYPES).build();
    try (Scan scan = Scan.start(byType, ScanListener.NONE)) {
      assertThatThrownBy(() -> scan.read("photo.JPG", failing)).isInstanceOf(IOException.class);
      assertThat(scan.finish().status()).isEqualTo(Report.Status.READ_ERRORS);
      assertThat(sizes(scan.finish())).isEqualTo(Map.of("jpg", 300_000L));
    }
  }
}
