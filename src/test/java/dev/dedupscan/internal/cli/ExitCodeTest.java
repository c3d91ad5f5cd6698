package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.settings.Values;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** Only a wrong setting exits with 2. A bug exits with 1, and says that it is one and where. */
class ExitCodeTest {
  @CommandLine.Command(name = "failing")
  static final class Failing implements Runnable {
    private final Runnable fault;

    Failing(Runnable fault) {
      this.fault = fault;
    }

    @Override
    public void run() {
      fault.run();
    }
  }

  private static Outcome run(Runnable fault) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream printing = new PrintStream(err, true, StandardCharsets.UTF_8);
    Cli cli = new Cli(new Terminal(err, printing, false, new Signals(false)));
    int code = cli.execute(new CommandLine(new Failing(fault)), new RawArguments());
    return new Outcome(code, "", err.toString(StandardCharsets.UTF_8));
  }

  static Stream<Runnable> bugs() {
    return Stream.of(
        () -> Integer.parseInt("x"),
        () -> ByteBuffer.allocate(1).limit(2),
        () -> Values.apply("--size", "4k", typed -> Integer.parseInt(typed)),
        () -> List.of().get(0),
        () -> {
          throw new AssertionError("broken");
        });
  }

  @ParameterizedTest
  @MethodSource("bugs")
  void aBugIsNoUsageError(Runnable bug) {
    Outcome outcome = run(bug);
    assertThat(outcome.code()).isEqualTo(1);
    assertThat(outcome.err()).hasLineCount(1).contains("this bug", "(ExitCodeTest.java:");
  }

  @Test
  void aWrongSettingNamesItsOption() {
    run(() -> Values.apply("--size", "big", Sizes::parse)).assertRefused(2, "--size: 'big'");
  }

  @Test
  void anUncheckedIoFailureIsNoBug() {
    run(() -> {
          throw new UncheckedIOException(new IOException("No space left on device"));
        })
        .assertRefused(1, "No space left on device");
  }
}
