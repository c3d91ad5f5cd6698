package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.gson.JsonObject;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DiffCommandTest {
  private static final int MIB = 1 << 20;

  @TempDir Path dir;

  private Path scan(String name, Object... options) {
    Path saved = dir.resolve(name + ".dds");
    Outcome.of(Lists.asList("scan", "--save=" + saved, options).toArray()).assertCode(0);
    return saved;
  }

  private Path generate(String name, String size, int seed) {
    Outcome.of(
            "generate",
            "-s",
            size,
            "--dedup",
            2,
            "--compress",
            2,
            "--seed",
            seed,
            dir.resolve(name))
        .assertCode(0);
    return dir.resolve(name);
  }

  @Test
  void generatedDataChangesByWhatWasGenerated() {
    Path kept = generate("kept", "8m", 1);
    Path older = scan("old", kept, generate("removed", "2m", 2));
    Path newer = scan("new", kept, generate("added", "4m", 3));

    JsonObject result =
        Outcome.of("diff", "-f", "json", "--keep", " 3 ", older, newer).assertClean().result();
    assertThat(
            Stream.of("keptBytes", "addedBytes", "removedBytes", "retainedBytes")
                .map(key -> result.get(key).getAsInt()))
        .containsExactly(4 * MIB, 2 * MIB, MIB, 9 * MIB);
    assertThat(Outcome.of("diff", older, older).assertClean().out()).contains("adds 0 B");
  }

  @Test
  void namesStayTextInEveryFormat() throws IOException {
    Path folder = Files.createDirectory(dir.resolve("data"));
    Files.write(folder.resolve("<script>\u001b\"\n"), TestData.noise(1, 10_000));
    Path older = scan("old", "--volumes=files", "--label=<script>\u001b", "-tzfs", folder);
    for (String format : List.of("text", "html", "json", "csv", "csv-wide", "prometheus")) {
      String out = Outcome.of("diff", "-f", format, older, older).assertClean().out();
      assertThat(out)
          .as(format)
          .contains(format.equals("html") ? "&lt;script" : "<script>")
          .doesNotContain("\u001b");
      assertThat(format.equals("html") && out.contains("<script>\\x1b")).isFalse();
    }
  }

  @Test
  void saysWhatIsWrongWithThePair() throws IOException {
    Path data = generate("data", "1m", 1);
    Path plain = scan("plain", data);
    Path btrfs = scan("btrfs", "-t", "btrfs", data);

    Outcome.of("diff", plain).assertRefused(2, "takes two saved scans");
    Outcome.of("diff", plain, data).assertRefused(1, data.toString());
    Outcome.of("diff", "--keep", "0", plain, plain).assertRefused(2, "1 to 100,000");
    Outcome.of("diff", "-t", "restic", plain, plain).assertRefused(2, "scan again with -t restic");
    Outcome.of("diff", "-o", plain, plain, btrfs).assertRefused(2, "replace");
    Outcome.of("diff", plain, scan("other", "--hash", "sha256", data)).assertRefused(1, "sha256");

    Path partial = dir.resolve("partial.dds");
    Path list = Files.writeString(dir.resolve("list"), data + "\n" + dir.resolve("missing") + "\n");
    Outcome.of("scan", "--save", partial, "--files-from", list).assertCode(3);
    assertThat(Outcome.of("diff", plain, partial).assertCode(3).out())
        .contains("newer scan is partial");
  }

  @Test
  void withoutLeavesVolumesOutOfBothScans() {
    Path kept = generate("kept", "2m", 1);
    Path added = generate("added", "1m", 3);
    Path noise = generate("noise", "4m", 2);
    Path older = scan("old", "--volumes=files", kept, noise);
    Path newer = scan("new", "--volumes=files", kept, added, generate("noise2", "4m", 4));

    JsonObject diff =
        Outcome.of("diff", "-f", "json", "--without", "noise*", older, newer).assertClean().json();
    JsonObject expected =
        Outcome.of(
                "diff",
                "-f",
                "json",
                scan("a", "--volumes=files", kept),
                scan("b", "--volumes=files", kept, added))
            .json();
    for (String key : List.of("results", "addedVolumes", "removedVolumes")) {
      assertThat(diff.get(key)).as(key).isEqualTo(expected.get(key));
    }
    Outcome.of("diff", "--without", "nothing", older, newer).assertRefused(2, "nothing");
  }

  @Test
  void plansWhatToBuyForTheCopiesThatAreKept() {
    Path kept = generate("kept", "8m", 1);
    Path older = scan("old", "-b4k", "-tvdo", "-tzfs", kept);
    Path newer = scan("new", "-b4k", "-tvdo", "-tzfs", kept, generate("added", "4m", 3));
    Function<String, Outcome> diff =
        format ->
            Outcome.of(
                    "diff",
                    "-f",
                    format,
                    "--keep",
                    3,
                    "--fill",
                    "80%",
                    "--protection",
                    "mirror",
                    older,
                    newer)
                .assertClean();

    // 4 MiB and twice 2 MiB are filled to 80%, and mirrored.
    assertThat(diff.apply("json").result().getAsJsonObject("plan").get("rawBytes").getAsInt())
        .isEqualTo(20 * MIB);
    for (String format : List.of("csv", "csv-wide", "prometheus")) {
      assertThat(diff.apply(format).out()).contains(Integer.toString(20 * MIB));
    }
    for (String format : List.of("text", "html")) {
      assertThat(diff.apply(format).out())
          .contains("What to buy", "3 copies", "Raw, as mirror", "on each system");
    }
  }

  @Test
  void namesAnOptionInWhichTheScansDiffer() {
    Path data = generate("data", "1m", 1);
    Path older = scan("old", data);
    Path newer = scan("new", "--images=raw", data);
    assertThat(Outcome.of("diff", "-q", older, newer).assertCode(0).err())
        .containsOnlyOnce("--images");
    assertThat(
            Outcome.of("merge", "--allow-overlap", "-o", dir.resolve("both.dds"), older, newer)
                .assertCode(0)
                .err())
        .contains("--images");
  }
}
