package dev.dedupscan.internal.figures.render;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.report.VolumeBreakdown.Volume;
import java.io.File;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Uses the page in headless Chromium, as its reader would. */
class HtmlBrowserTest {
  private static final String HOSTILE =
      "</script></th><img src=x onerror=\"window.attacked=true\">'&amp;" + "long".repeat(60);

  /** Clicks through the page, and leaves what it saw in an attribute. */
  private static final String READER =
      """
      <script>
      const rows = () => [...document.querySelectorAll(".volumes tbody tr")];
      const shown = () => rows().filter((row) => row.getClientRects().length > 0);
      const ends = () => [shown()[0], shown()[1], rows().at(-1)].map((r) => r.cells[0].textContent);
      const click = (label) => {
        [...document.querySelectorAll("button")].find((b) => b.textContent === label).click();
        return ends();
      };
      const seen = { opened: ends(), shownAtFirst: shown().length };
      seen.byName = click("Volume");
      seen.overflows = document.documentElement.scrollWidth > window.innerWidth;
      seen.bySize = click("Size");
      seen.bySizeAgain = click("Size");
      seen.byRatio = click("Ratio");
      seen.byRatioAgain = click("Ratio");
      document.querySelector(".volumes label").click();
      seen.shownAtLast = shown().length;
      seen.attacked = window.attacked === true || document.images.length > 0;
      document.body.replaceChildren();
      document.body.dataset.seen = encodeURIComponent(JSON.stringify(seen));
      </script>
      """;

  @Test
  void sortsTenThousandVolumesAndShowsHostileNamesAsText(@TempDir Path folder) throws Exception {
    Optional<Path> browser = chromium();
    assumeTrue(browser.isPresent(), "Chromium is not on the PATH");
    List<Volume> volumes = new ArrayList<>(List.of(new Volume(HOSTILE, 1, 0, 0, 0, 0, null, null)));
    for (int n = 1; n < 10_000; n++) {
      // Sizes cross from bytes to MiB, and so sort differently as text.
      volumes.add(new Volume("vm" + n, 900L * n, 500L * n, 400, 0, 10_000 - n, null, null));
    }
    String page = ReportFormat.HTML.render(Reports.withVolumes(volumes));

    JsonObject seen = open(browser.get(), folder, page.replace("</body>", READER + "</body>"));

    assertThat(names(seen, "opened")).containsExactly("vm1", "vm2", HOSTILE);
    assertThat(names(seen, "byName")).containsExactly(HOSTILE, "vm1", "vm9999");
    assertThat(names(seen, "bySize")).containsExactly("vm9999", "vm9998", HOSTILE);
    assertThat(names(seen, "bySizeAgain")).containsExactly(HOSTILE, "vm1", "vm9999");
    assertThat(names(seen, "byRatio")).containsExactly("vm9999", "vm9998", HOSTILE);
    assertThat(names(seen, "byRatioAgain")).containsExactly("vm1", "vm2", HOSTILE);
    assertThat(seen.get("shownAtFirst").getAsInt()).isEqualTo(25);
    assertThat(seen.get("shownAtLast").getAsInt()).isEqualTo(10_000);
    assertThat(seen.get("overflows").getAsBoolean()).isFalse();
    assertThat(seen.get("attacked").getAsBoolean()).isFalse();
  }

  private static List<String> names(JsonObject seen, String key) {
    return seen.getAsJsonArray(key).asList().stream().map(name -> name.getAsString()).toList();
  }

  private static Optional<Path> chromium() {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .map(folder -> Path.of(folder, "chromium"))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private static JsonObject open(Path browser, Path folder, String page) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                browser.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + folder.resolve("profile"),
                "--window-size=500,900",
                "--dump-dom"));
    if (System.getProperty("user.name").equals("root")) {
      command.add("--no-sandbox");
    }
    command.add(Files.writeString(folder.resolve("report.html"), page).toUri().toString());
    Path dom = folder.resolve("dom");
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(dom.toFile())
            .redirectError(log.toFile())
            .start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("Chromium ended").isTrue();
    } finally {
      process.destroy();
    }
    Matcher seen = Pattern.compile("data-seen=\"([^\"]*)\"").matcher(Files.readString(dom));
    assertThat(seen.find()).as("the script ran; Chromium said: %s", Files.readString(log)).isTrue();
    return JsonParser.parseString(URLDecoder.decode(seen.group(1), StandardCharsets.UTF_8))
        .getAsJsonObject();
  }
}
