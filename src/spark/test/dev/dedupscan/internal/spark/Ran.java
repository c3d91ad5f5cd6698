package dev.dedupscan.internal.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.dedupscan.internal.cli.Cli;
import dev.dedupscan.internal.cli.Signals;
import dev.dedupscan.internal.cli.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;

/** What a command line gave. */
record Ran(int code, String out, String err) {
  static Ran onSpark(Supplier<JavaSparkContext> cluster, Object... args) {
    return capture(terminal -> SparkMain.run(terminal, cluster, strings(args)));
  }

  static Ran onOneHost(Object... args) {
    return capture(terminal -> new Cli(terminal).run(strings(args)));
  }

  /** A string that starts with a dash is split at its spaces. */
  private static String[] strings(Object... args) {
    return Stream.of(args)
        .map(Object::toString)
        .flatMap(arg -> arg.startsWith("-") ? Stream.of(arg.split(" ")) : Stream.of(arg))
        .toArray(String[]::new);
  }

  private static Ran capture(Function<Terminal, Integer> command) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code =
        command.apply(
            new Terminal(
                out,
                new PrintStream(err, true, StandardCharsets.UTF_8),
                false,
                new Signals(false)));
    return new Ran(
        code, out.toString(StandardCharsets.UTF_8), err.toString(StandardCharsets.UTF_8));
  }

  JsonObject json() {
    assertThat(code).as(err).isIn(0, 3);
    return JsonParser.parseString(out).getAsJsonObject();
  }

  JsonObject input() {
    return json().getAsJsonObject("input");
  }

  /** All that must not depend on where a scan ran. Volumes are put in order of name. */
  JsonObject figures() {
    JsonObject report = json();
    JsonObject figures = new JsonObject();
    figures.add("files", input().get("files"));
    figures.add("bytes", input().get("bytes"));
    for (String key : List.of("results", "targets")) {
      figures.add(key, report.get(key));
      for (JsonElement section :
          report.has(key) ? report.getAsJsonArray(key) : List.<JsonElement>of()) {
        if (section.getAsJsonObject().has("volumes")) {
          section
              .getAsJsonObject()
              .getAsJsonArray("volumes")
              .asList()
              .sort(
                  Comparator.comparing(
                      volume -> volume.getAsJsonObject().get("name").getAsString()));
        }
      }
    }
    return figures;
  }
}
