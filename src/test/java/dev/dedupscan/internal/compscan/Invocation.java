package dev.dedupscan.internal.compscan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.cli.Cli;
import dev.dedupscan.internal.cli.Signals;
import dev.dedupscan.internal.cli.Terminal;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;

/** What one run of the command line gave. */
public record Invocation(int code, byte[] bytes, String err) {
  public static Invocation of(Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            out, new PrintStream(err, true, StandardCharsets.UTF_8), false, new Signals(false));
    int code =
        new Cli(terminal)
            .run(Stream.of(arguments).flatMap(Invocation::words).toArray(String[]::new));
    return new Invocation(code, out.toByteArray(), err.toString(StandardCharsets.UTF_8));
  }

  /** A path is one word, and a string is split at its spaces. */
  private static Stream<String> words(Object argument) {
    return argument instanceof String text
        ? Stream.of(text.split(" ")).filter(word -> !word.isEmpty())
        : Stream.of(argument.toString());
  }

  public String out() {
    return new String(bytes, StandardCharsets.UTF_8);
  }

  public Invocation succeeded() {
    assertThat(code).as(err).isZero();
    return this;
  }

  public void refused(String reason) {
    assertThat(err).contains(reason);
    assertThat(code).isEqualTo(2);
  }
}
