package dev.dedupscan.internal.store.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.gson.JsonObject;
import dev.dedupscan.SavedScans;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.run.session.ScanConfig;
import dev.dedupscan.internal.run.session.Session;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.NoteGroup;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Release 1.0.0 wrote targets.dds, of the bytes that {@link #data} has. Never make it again. */
class OlderTargetsTest {
  /** What that release reported for zfs, btrfs, vdo, ceph, ceph with zstd, ontap and powermax. */
  private static final Long[] KEPT = {
    389_120L, 385_024L, 339_968L, 405_504L, 405_504L, 544_768L, 655_360L
  };

  @TempDir Path dir;

  private static Path kept() throws URISyntaxException {
    return Path.of(OlderTargetsTest.class.getResource("format-1/targets.dds").toURI());
  }

  private Path data() throws IOException {
    return Files.write(dir.resolve("data"), TestData.mixed(new Random(16), 700_001));
  }

  private static List<Long> allocated(Report report) {
    return report.targets().stream().map(target -> target.allocatedBytes().value()).toList();
  }

  private static List<String> olderModels(Report report) {
    return report.noteGroups().stream()
        .filter(group -> group.code().equals("older-model"))
        .flatMap(group -> group.sentences().stream())
        .toList();
  }

  @Test
  void everyTargetIsReportedAsItWasWithAWarning() throws Exception {
    Report report = SavedScans.of(List.of(kept())).report();
    assertThat(allocated(report)).containsExactly(KEPT);
    assertThat(olderModels(report)).hasSize(8);
    assertThat(report.targets()).noneMatch(target -> target.trust() == TargetResult.Trust.VERIFIED);
  }

  @Test
  void itMergesWithANewScanInTheOlderForm() throws Exception {
    Path fresh = dir.resolve("new.dds");
    Report alone =
        Sessions.save(
            ScanSettings.builder().paths(data()).targets("zfs", "btrfs", "vdo", "ceph"), fresh);
    assertThat(olderModels(alone)).isEmpty();
    List<Long> old = allocated(SavedScans.of(List.of(kept())).report());
    for (List<Path> files : List.of(List.of(kept(), fresh), List.of(fresh, kept()))) {
      Report merged = SavedScans.of(files).report();
      assertThat(merged.targets())
          .extracting(TargetResult::target)
          .containsExactly("zfs", "btrfs", "vdo");
      assertThat(allocated(merged).get(1)).isEqualTo(old.get(1) + allocated(alone).get(1));
      assertThat(olderModels(merged)).hasSize(4);
      assertThat(merged.noteGroups()).extracting(NoteGroup::code).contains("cuts-left-out");
    }
  }

  @Test
  void aDiffWithANewScanComparesOnlyBlocksThatWereCutAlike() throws Exception {
    Path fresh = dir.resolve("new.dds");
    Sessions.save(ScanSettings.builder().paths(data()).targets("zfs", "btrfs", "vdo"), fresh);
    Difference difference = SavedScans.of(List.of(kept(), fresh)).difference();
    assertThat(difference.targets())
        .extracting(change -> change.target().target(), change -> change.addedBytes().value())
        .containsExactly(tuple("zfs", 0L), tuple("vdo", 0L));
    assertThat(difference.noteGroups()).extracting(NoteGroup::code).contains("cuts-left-out");
  }

  @Test
  void aResumeRemembersThatItBeganWithAnotherZlib() throws Exception {
    Path checkpoint = dir.resolve("checkpoint");
    ScanOptions options = new ScanOptions();
    options.paths.add(Location.of(data()));
    options
        .set(Options.CHECKPOINT, checkpoint)
        .set(Options.TARGET, List.of("btrfs:compress-force=zlib"));
    try (Session session = Session.start(ScanConfig.of(options), ScanListener.NONE)) {
      session.stop();
      assertThat(session.finish().status()).isEqualTo(Report.Status.STOPPED);
    }
    Documented manifest = new Documented(checkpoint.resolve("dedupscan-checkpoint/manifest"));
    JsonObject versions = manifest.object("origin.codecVersions");
    List.copyOf(versions.keySet())
        .forEach(codec -> versions.addProperty(codec, "zlib variant 0 of JDK 17"));
    manifest.writeTo(checkpoint.resolve("dedupscan-checkpoint/manifest"));

    Report resumed = Sessions.run(ScanConfig.of(options));
    assertThat(resumed.noteGroups()).extracting(NoteGroup::code).contains("zlib-variant");
    assertThat(resumed.targets().get(0).trust()).isEqualTo(TargetResult.Trust.FROM_SOURCE);
  }

  @Test
  void anotherZlibIsNamedAndNotVerified() throws Exception {
    Path saved = dir.resolve("a.dds");
    Report classic =
        Sessions.save(
            ScanSettings.builder().paths(data()).targets("btrfs:compress-force=zlib", "btrfs"),
            saved);
    assertThat(classic.targets()).allMatch(target -> target.trust() == TargetResult.Trust.VERIFIED);
    Documented file = new Documented(saved);
    file.object("scan.parts.0.origin.codecVersions")
        .addProperty("btrfs-zlib", "zlib variant 0123abcd of JDK 17");
    Report other = SavedScans.of(List.of(file.writeTo(dir.resolve("b.dds")))).report();
    assertThat(other.targets())
        .extracting(TargetResult::trust)
        .containsExactly(TargetResult.Trust.FROM_SOURCE, TargetResult.Trust.VERIFIED);
    assertThat(other.noteGroups()).extracting(NoteGroup::code).contains("zlib-variant");
  }
}
