package dev.dedupscan.internal.store.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.TemporaryNames;
import dev.dedupscan.internal.store.format.Manifest;
import dev.dedupscan.report.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An option that a later release adds neither refuses old checkpoints nor is misread by old
 * releases.
 */
class ResumeSettingsTest {
  @TempDir Path dir;

  private static ResumeSettings withoutOption() {
    return new ResumeSettings(new ScanOptions().build());
  }

  private static ResumeSettings withOption(boolean on) {
    return withoutOption().addLater("--later", on, false);
  }

  /** Writes a manifest, and returns its format version. */
  private int write(ResumeSettings settings) throws IOException {
    Origin origin = new Origin("id", "label", List.of(), 0, 0, 0, 1, 0, 0, Map.of(), "");
    byte[] manifest =
        new Manifest(
                settings.stored(),
                origin,
                new Findings(),
                List.of(),
                new Manifest.JournalMark(0, 0),
                0,
                List.of())
            .encode(settings.requiredFeatures())
            .toByteArray();
    Files.write(
        Files.createDirectories(TemporaryNames.checkpointIn(dir)).resolve("manifest"), manifest);
    return manifest[8];
  }

  private void resume(ResumeSettings settings) throws IOException {
    new Checkpoint(dir, settings, false, FileOpener.REAL, () -> dir.resolve("scratch"), 0).close();
  }

  @Test
  void atItsDefaultTheOptionLeavesTheFileAsItWas() throws IOException {
    assertThat(withOption(false).stored()).isEqualTo(withoutOption().stored());
    assertThat(write(withOption(false))).isEqualTo(1);
    resume(withOption(false));
    resume(withoutOption());
    assertThatThrownBy(() -> resume(withOption(true)))
        .hasMessageContaining("made with --later false, not true");
  }

  @Test
  void inUseItIsARequiredFeature() throws IOException {
    assertThat(write(withOption(true))).isEqualTo(2);
    resume(withOption(true));
    assertThatThrownBy(() -> resume(withOption(false)))
        .hasMessageContaining("made with --later true, not false");
    assertThatThrownBy(() -> resume(withoutOption()))
        .hasMessageContainingAll("requires --later", "newer dedupscan");
  }
}
