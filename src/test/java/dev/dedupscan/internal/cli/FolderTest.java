package dev.dedupscan.internal.cli;

import com.google.common.base.Splitter;
import com.google.gson.JsonElement;
import dev.dedupscan.testing.Shell;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands on data that a shell has made in a folder of the test's own. */
abstract class FolderTest {
  static final int MIB = 1 << 20;

  @TempDir Path dir;
  Shell shell;
  private int seed;

  @BeforeEach
  void openShell() throws IOException {
    dir = dir.toRealPath();
    shell = new Shell(dir);
  }

  @AfterEach
  void unmount() throws IOException {
    shell.close();
  }

  /** Writes a file that has no block in common with any other. */
  byte[] noise(String name, int length) throws IOException {
    byte[] bytes = TestData.noise(++seed, length);
    Files.createDirectories(dir.resolve(name).getParent());
    Files.write(dir.resolve(name), bytes);
    return bytes;
  }

  /** Runs a command line, in which a word that starts with {@code ./} is a path in the folder. */
  Outcome run(String line) {
    return Outcome.of(
        Splitter.on(' ')
            .splitToStream(line)
            .map(word -> word.startsWith("./") ? dir + word.substring(1) : word)
            .toArray());
  }

  /** The outcome of a command that must succeed, with its report in JSON. */
  Outcome json(String line) {
    return run(line + " -f json").assertCode(0);
  }

  static List<String> codes(Outcome outcome) {
    return outcome.json().getAsJsonArray("warnings").asList().stream()
        .map(each -> each.getAsJsonObject().get("code").getAsString())
        .toList();
  }

  /** The value at a path such as {@code targets.0.dataBytes}. */
  static JsonElement at(Outcome outcome, String path) {
    JsonElement value = outcome.json();
    for (String step : Splitter.on('.').split(path)) {
      value =
          value.isJsonArray()
              ? value.getAsJsonArray().get(Integer.parseInt(step))
              : value.getAsJsonObject().get(step);
    }
    return value;
  }

  static long number(Outcome outcome, String path) {
    return at(outcome, path).getAsLong();
  }
}
