package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.dedupscan.testing.NaiveCount;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** What a command printed, and its exit code. */
record Outcome(int code, String out, String err) {
  /** Runs a command in this JVM. */
  static Outcome of(Object... args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Outcome outcome = printingTo(out, args);
    return new Outcome(outcome.code, out.toString(StandardCharsets.UTF_8), outcome.err);
  }

  static Outcome printingTo(OutputStream out, Object... args) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            out, new PrintStream(err, true, StandardCharsets.UTF_8), false, new Signals(false));
    int code =
        new Cli(terminal).run(Arrays.stream(args).map(String::valueOf).toArray(String[]::new));
    return new Outcome(code, "", err.toString(StandardCharsets.UTF_8));
  }

  Outcome assertCode(int expected) {
    assertThat(code).as(err).isEqualTo(expected);
    assertThat(err).doesNotContain("internal error", "Exception", "\tat ");
    return this;
  }

  Outcome assertClean() {
    assertThat(err).isEmpty();
    return assertCode(0);
  }

  void assertRefused(int expected, String... words) {
    assertCode(expected);
    assertThat(out).isEmpty();
    assertThat(err).startsWith("dedupscan: ").contains(words);
  }

  JsonObject json() {
    return JsonParser.parseString(out).getAsJsonObject();
  }

  JsonObject result() {
    return json().getAsJsonArray("results").get(0).getAsJsonObject();
  }

  /** Checks the first result, which must be for 4 KiB and LZ4, against a naive count. */
  Outcome assertCounts(byte[]... files) {
    NaiveCount.Figures expected = NaiveCount.count(List.of(files), 4096, List.of("lz4"));
    assertThat(result().get("blocks").getAsLong()).isEqualTo(expected.blocks());
    assertThat(result().get("dataBytes").getAsLong()).isEqualTo(expected.dataBytes());
    assertThat(result().get("uniqueBytes").getAsLong()).isEqualTo(expected.uniqueBytes());
    JsonObject codec = result().getAsJsonArray("codecs").get(0).getAsJsonObject();
    assertThat(codec.get("compressedBytes").getAsLong()).isEqualTo(expected.compressed().get(0));
    assertThat(codec.get("uniqueCompressedBytes").getAsLong())
        .isEqualTo(expected.compressed().get(1));
    return this;
  }
}
