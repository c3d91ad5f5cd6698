package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.dedupscan.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What earlier releases saved still opens, merges, compares and resumes with the figures that they
 * reported. The README in src/test/resources/releases describes the files.
 */
class EarlierReleasesTest {
  private static final Path KEPT = Path.of("src/test/resources/releases").toAbsolutePath();

  /** A checkpoint knows files by their absolute paths, so the data must lie where it did. */
  private static final Path DATA = Path.of("/tmp/dedupscan-releases");

  /** These keys hold sentences and versions, which a later release may change. */
  private static final Set<String> WORDING =
      Set.of("notes", "message", "assumptions", "version", "countedWholeBecause");

  /** These keys describe the run that completes a resumed scan. */
  private static final Set<String> OF_ONE_RUN =
      Set.of(
          "elapsedMillis",
          "threads",
          "memoryBytes",
          "spilledBytes",
          "codecVersions",
          "hashImplementation",
          "codecSpeeds");

  /** Release 1.1.0 corrected these figures, and its reports on the same scans are kept too. */
  private static final Set<String> CORRECTED_IN_1_1 =
      Set.of("trust", "metadataBytes", "rawDiskBytes", "fileSystemBytes");

  /**
   * Release 2.0.0 corrected these figures of the targets whose names match. Zeros inside a chunk
   * are no data now, a backup of files no longer counts as verified on decoded images, and Veeam
   * has a chain for each machine.
   */
  private static final Map<String, Set<String>> CORRECTED_IN_2_0 =
      Map.of(
          "(restic|borg|kopia|pbs|veeam|windows-dedup).*",
          Set.of("dataBytes", "reductionRatio", "trust", "max-references"),
          "veeam",
          Set.of(
              "dedup",
              "allocatedBytes",
              "repositoryBytes",
              "chunks",
              "ratioIncludingZeros",
              "oldBytes",
              "newBytes",
              "bothBytes",
              "keptBytes",
              "addedBytes",
              "removedBytes",
              "retainedBytes"));

  @TempDir Path dir;

  @BeforeAll
  static void unpackData() throws IOException {
    new Shell(KEPT).run("rm -rf %1$s; mkdir %1$s; tar -C %1$s -xf data.tar.xz".formatted(DATA));
  }

  @AfterAll
  static void removeData() throws IOException {
    new Shell(KEPT).run("rm -rf " + DATA);
  }

  /** Each line names a kept report, and then the command that made it. */
  private static Stream<String> commands(String kind) throws IOException {
    return Files.readAllLines(KEPT.resolve("commands.txt")).stream()
        .filter(line -> line.contains(".json " + kind + " "));
  }

  static Stream<String> reports() throws IOException {
    return commands("report");
  }

  static Stream<String> diffs() throws IOException {
    return commands("diff");
  }

  static Stream<String> checkpoints() throws IOException {
    return commands("scan");
  }

  @ParameterizedTest
  @MethodSource({"reports", "diffs"})
  void savedScansGiveTheFiguresThatTheyDid(String line) throws IOException {
    assertReports(line, argumentsOf(line), Set.of());
  }

  @ParameterizedTest
  @MethodSource("reports")
  void aMergeOfSavedScansKeepsTheirFigures(String line) throws IOException {
    List<String> report = argumentsOf(line);
    List<String> scans = report.stream().filter(word -> word.endsWith(".dds")).toList();
    String merged = dir.resolve("merged.dds").toString();
    Outcome.of(Stream.concat(Stream.of("merge", "-o", merged), scans.stream()).toArray())
        .assertCode(0);
    report.removeAll(scans);
    report.add(merged);

    assertReports(line, report, Set.of());
  }

  @ParameterizedTest
  @MethodSource("checkpoints")
  void aCheckpointResumesToTheFiguresThatItDid(String line) throws IOException {
    assertReports(line, unpackCheckpoint(line), OF_ONE_RUN);
  }

  /** The first of the two runs writes the checkpoint in today's format. */
  @ParameterizedTest
  @MethodSource("checkpoints")
  void aCheckpointResumesAfterThisReleaseHasAddedToIt(String line) throws IOException {
    List<String> scan = unpackCheckpoint(line);
    List<String> briefly = new ArrayList<>(scan);
    briefly.addAll(List.of("--rate", "64k", "--time-limit", "1ms"));
    Outcome first = Outcome.of(briefly.toArray());
    // A scan that had little left to read may have ended before the limit was noticed.
    List<String> rest = first.code() == ExitCode.STOPPED ? scan : unpackCheckpoint(line);

    assertReports(line, rest, OF_ONE_RUN);
  }

  private List<String> unpackCheckpoint(String line) throws IOException {
    List<String> scan = argumentsOf(line);
    int at = scan.indexOf("--checkpoint") + 1;
    new Shell(dir).run("rm -rf dedupscan-checkpoint; tar -xf '" + KEPT.resolve(scan.get(at)) + "'");
    scan.set(at, dir.toString());
    return scan;
  }

  private static List<String> argumentsOf(String line) {
    List<String> words = new ArrayList<>();
    for (String word : line.substring(line.indexOf(' ') + 1).split(" ")) {
      words.add(
          word.endsWith(".dds")
              ? KEPT.resolve(word).toString()
              : word.replace("DATA", DATA.toString()));
    }
    return words;
  }

  private static void assertReports(String line, List<String> arguments, Set<String> alsoIgnored)
      throws IOException {
    String kept = line.substring(0, line.indexOf(' '));
    JsonObject expected =
        JsonParser.parseString(Files.readString(KEPT.resolve(kept))).getAsJsonObject();
    arguments.addAll(List.of("-f", "json"));
    Outcome outcome = Outcome.of(arguments.toArray());
    assertThat(outcome.out()).as(outcome.err()).isNotEmpty();
    JsonObject actual = outcome.json();

    assertThat(warningCodes(actual)).containsAll(warningCodes(expected));
    Set<String> ignored = new HashSet<>(Sets.union(WORDING, alsoIgnored));
    ignored.add("warnings");
    ignored.addAll(kept.startsWith("1.0.0") ? CORRECTED_IN_1_1 : Set.of());
    assertHolds("", expected, actual, ignored);
  }

  private static List<String> warningCodes(JsonObject report) {
    JsonArray warnings =
        report.has("warnings") ? report.getAsJsonArray("warnings") : new JsonArray();
    return warnings.asList().stream()
        .map(each -> each.getAsJsonObject().get("code").getAsString())
        .toList();
  }

  /** Every expected value must be there. A later release may add keys. */
  private static void assertHolds(
      String path, JsonElement expected, JsonElement actual, Set<String> ignored) {
    assertThat(actual).as(path).isNotNull();
    if (expected instanceof JsonObject object) {
      Set<String> leftOut = new HashSet<>(ignored);
      CORRECTED_IN_2_0.forEach(
          (names, keys) -> {
            if (object.has("target") && object.get("target").getAsString().matches(names)) {
              leftOut.addAll(keys);
            }
          });
      for (String key : Sets.difference(object.keySet(), leftOut)) {
        assertHolds(path + "." + key, object.get(key), actual.getAsJsonObject().get(key), leftOut);
      }
    } else if (expected instanceof JsonArray list) {
      assertThat(actual.getAsJsonArray().size())
          .as(path + " has so many items")
          .isEqualTo(list.size());
      for (int at = 0; at < list.size(); at++) {
        assertHolds(path + "." + at, list.get(at), actual.getAsJsonArray().get(at), ignored);
      }
    } else {
      assertThat(actual).as(path).isEqualTo(expected);
    }
  }
}
