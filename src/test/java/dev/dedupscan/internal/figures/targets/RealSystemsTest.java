package dev.dedupscan.internal.figures.targets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.TargetResult.Trust;
import dev.dedupscan.testing.SeededVolumes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Predictions against what real systems allocated, as {@code scripts/check-targets --record} noted
 * it.
 */
class RealSystemsTest {
  @TempDir static Path dir;
  private static final List<Case> CASES = new ArrayList<>();

  private record Case(String input, String figure, long real, TargetResult predicted) {
    String target() {
      return predicted.target();
    }

    /** Only volumes on VDO have a limit, since a file system's flushes depend on timing. */
    boolean isBestCase() {
      return target().startsWith("vdo") && input.equals("tree");
    }

    double offPercent() {
      Map<String, Long> details = new HashMap<>();
      predicted.details().forEach(detail -> details.put(detail.key(), detail.figure().value()));
      long value =
          switch (figure) {
            case "data" ->
                predicted.allocatedBytes().value() + details.getOrDefault("parityBytes", 0L);
            case "metadata" -> details.get("metadataBytes");
            case "repository" -> details.get("repositoryBytes");
            case "raw" -> details.get("rawDiskBytes");
            default -> details.get("dedupTableEntries");
          };
      return 100.0 * (value - real) / real;
    }

    double limitPercent() {
      return switch (target().split(":", -1)[0] + " " + figure) {
        case "zfs metadata" -> 25;
        case "zfs raw", "vdo data" -> 2;
        case "zfs entries" -> 0;
        case "restic repository", "borg repository" -> 3;
        case "zfs data" -> target().matches(".*(zstd|gzip).*") ? 0.7 : 0.1;
        default -> 0.5;
      };
    }
  }

  @BeforeAll
  static void scan() throws IOException {
    SeededVolumes.write(dir);
    CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
    List<CSVRecord> rows =
        CSVParser.parse(
                RealSystemsTest.class.getResource("/dev/dedupscan/targets/real-systems.csv"),
                UTF_8,
                format)
            .getRecords();
    for (String input : List.of("tree", "volume.img", "sparse.img")) {
      List<CSVRecord> own = rows.stream().filter(row -> row.get("input").equals(input)).toList();
      List<String> targets = own.stream().map(row -> row.get("target")).distinct().toList();
      Report report =
          Scan.run(
              ScanSettings.builder()
                  .paths(dir.resolve(input))
                  .targets(targets.toArray(String[]::new))
                  .build());
      for (CSVRecord row : own) {
        TargetResult predicted = report.targets().get(targets.indexOf(row.get("target")));
        CASES.add(new Case(input, row.get("figure"), Long.parseLong(row.get("real")), predicted));
      }
    }
  }

  @Test
  void everyFigureIsWithinItsLimit() {
    assertThat(CASES)
        .extracting(one -> one.target().split(":", -1)[0])
        .contains("zfs", "btrfs", "vdo", "ceph", "restic", "borg");
    assertThat(CASES)
        .allSatisfy(
            one ->
                assertThat(one.offPercent())
                    .as("%s of %s on %s", one.figure, one.target(), one.input)
                    .isBetween(
                        one.isBestCase() ? -25 : -one.limitPercent(),
                        one.isBestCase() ? 0 : one.limitPercent()));
  }

  @Test
  void whatWasComparedIsVerified() {
    assertThat(CASES)
        .allSatisfy(
            one ->
                assertThat(one.predicted.trust())
                    .as("%s on %s", one.target(), one.input)
                    .isEqualTo(one.isBestCase() ? Trust.FROM_SOURCE : Trust.VERIFIED));
  }

  @Test
  void nothingElseIsVerified() {
    for (String name : TargetDefinition.BUILT_IN) {
      for (List<Assignment> claim : TargetDefinition.builtIn(name).verified()) {
        assertThat(CASES)
            .as("%s", claim)
            .anyMatch(
                one ->
                    one.target().startsWith(name)
                        && claim.stream().allMatch(setting -> has(one, setting)));
      }
    }
  }

  private static boolean has(Case one, Assignment setting) {
    String input = one.input.equals("tree") ? "files" : "volumes";
    return setting
        .value()
        .equals(
            setting.key().equals("input") ? input : one.predicted.parameters().get(setting.key()));
  }
}
