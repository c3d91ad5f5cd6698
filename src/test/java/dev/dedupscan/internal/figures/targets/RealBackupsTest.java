package dev.dedupscan.internal.figures.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dedupscan.SavedScans;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.report.Change;
import dev.dedupscan.spi.ScanListener;
import dev.dedupscan.testing.SeededVolumes;
import dev.dedupscan.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A small form of {@code scripts/check-targets}, with the backup programs that are installed. */
class RealBackupsTest {
  @TempDir static Path seeded;
  @TempDir Path dir;

  @BeforeAll
  static void writeTree() throws IOException {
    SeededVolumes.write(seeded);
  }

  @ParameterizedTest
  @CsvSource({
    "restic, restic -r repository init, restic -r repository --no-cache backup --tag $day data",
    "borg, borg init -e repokey repository, borg create repository::$day data"
  })
  void twoDaysOfATree(String target, String create, String backUp) throws IOException {
    Shell shell = new Shell(dir);
    String environment = "export HOME=$PWD RESTIC_PASSWORD=scratch BORG_PASSPHRASE=scratch; ";
    shell.assume("command -v " + target);
    shell.run(environment + "cp -a '" + seeded.resolve("tree") + "' data; " + create);
    List<Path> saved = new ArrayList<>();
    List<Long> real = new ArrayList<>();
    for (int day = 1; day <= 2; day++) {
      shell.run(environment + "day=" + day + "; " + backUp);
      real.add(
          shell
              .run("find repository -type f -printf '%s\\n'")
              .lines()
              .mapToLong(Long::parseLong)
              .sum());
      saved.add(dir.resolve(day + ".dds"));
      try (Scan scan =
          Scan.start(
              ScanSettings.builder().paths(dir.resolve("data")).targets(target).build(),
              ScanListener.NONE)) {
        scan.finish();
        scan.save(saved.get(day - 1));
      }
      // These files are one chunk each, so the repository's random chunker cannot fail the test.
      shell.run(
          "find data -type f -size -500k -size +8k | sort | awk 'NR % 3 == 0' | xargs -d '\\n' sed -i '1i inserted'");
    }
    Change change = SavedScans.of(saved).difference().targets().get(0);

    assertThat(change.oldBytes().value()).isCloseTo(real.get(0), withinPercentage(3));
    assertThat(change.bothBytes().value()).isCloseTo(real.get(1), withinPercentage(3));
    assertThat(change.addedBytes().value())
        .isCloseTo(real.get(1) - real.get(0), withinPercentage(10));
  }
}
