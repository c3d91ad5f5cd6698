package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The options that size, head and quieten a report. */
class ReportOptionsTest {
  @TempDir static Path folder;
  private static Path data;
  private static Path saved;

  @BeforeAll
  static void scanOnce() throws IOException {
    data = Files.write(folder.resolve("data"), TestData.noise(1, 1 << 20));
    saved = folder.resolve("saved.dds");
    Outcome quiet = Outcome.of("scan", "--quiet", "-t", "ceph:dedup=on/off", "--save", saved, data);
    assertThat(quiet.assertClean().out()).isEmpty();
  }

  private static JsonObject recording(Outcome outcome) {
    JsonArray targets = outcome.assertClean().json().getAsJsonArray("targets");
    assertThat(targets).hasSize(2);
    return targets.get(0).getAsJsonObject().getAsJsonObject("plan");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "50%|2|75%|8+2|2.25|3|3.75",
        "50 %|2 Years|0.75|8 + 2|2.25|3|3.75",
        "0,5|2y|75|Mirror|2.25|3|6",
        "+50% / year|2,0|,75|3-WAY|2.25|3|9",
        "125|0.5|1|none|1.5|1.5|1.5"
      })
  void readsValuesAsPeopleTypeThem(
      String growth,
      String years,
      String fill,
      String kind,
      double future,
      double usable,
      double raw) {
    JsonObject recording =
        recording(
            Outcome.of(
                "report",
                "-f",
                "json",
                "--growth",
                growth,
                "--years",
                years,
                "--fill",
                fill,
                "--protection",
                kind,
                saved));
    assertThat(Stream.of("storedBytes", "futureBytes", "usableBytes", "rawBytes"))
        .extracting(key -> recording.get(key).getAsDouble() / (1 << 20))
        .containsExactly(1.0, future, usable, raw);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "--growth|1.2|a factor or a percentage",
        "--growth|1,000%|not a percentage",
        "--growth|2 0%|not a percentage",
        "--growth|-5%|shrinks",
        "--years|3|add --growth",
        "--fill|120%|10% to 100%",
        "--fill|0|10% to 100%",
        "--protection|raid6|8+2",
        "--protection|0+2|1 data disk",
        "--title|' '|1 to 200",
        "--volumes|depth|depth=2",
        "--volumes|depth=101|0 to 100",
        "--volumes|group|types, age, owner"
      })
  void refusesBeforeReading(String option, String value, String remedy) {
    Outcome.of("scan", option + "=" + value, data).assertRefused(2, option, remedy);
  }

  @Test
  void thereIsNoPlanUnlessAskedFor() {
    assertThat(recording(Outcome.of("report", "-f", "json", saved))).isNull();
  }

  @Test
  void oneRunWritesEveryFormat() throws IOException {
    Path page = folder.resolve("a.html");
    Path metrics = folder.resolve("a.prom");
    Path table = folder.resolve("a.csv");
    Outcome.of(
            "report",
            "-q",
            "--title",
            "Q3 <plan>",
            "-f",
            "CSV-wide",
            "-o",
            page,
            "-o",
            metrics,
            "-o",
            table,
            saved)
        .assertClean();
    assertThat(page).content().contains("<h1>Q3 &lt;plan&gt;</h1>", "Ceph: 2 settings tried");
    assertThat(metrics).content().contains("target=\"ceph:dedup=off\"} 1048576\n");
    assertThat(Files.readAllLines(table)).hasSize(3);
  }

  @Test
  void quietStillSaysWhatNeedsAPerson() throws IOException {
    Path empty = Files.createDirectory(folder.resolve("empty"));
    Outcome.of("scan", "--quiet", empty).assertRefused(0, "Nothing was read");
    Path list = Files.writeString(folder.resolve("list"), data + "\n" + empty.resolve("gone"));
    Outcome.of("scan", "--quiet", "--files-from", list).assertRefused(3, "PARTIAL", "gone");
  }
}
