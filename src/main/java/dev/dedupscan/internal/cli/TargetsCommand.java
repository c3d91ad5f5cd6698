package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.targets.Description;
import dev.dedupscan.internal.targets.Targets;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** {@code dedupscan targets}. */
@Command(
    name = "targets",
    description = "Lists the storage systems that --target knows, with their parameters.")
final class TargetsCommand implements Callable<Integer> {
  private final Terminal terminal;

  TargetsCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    StringBuilder text = new StringBuilder();
    for (Description target : Targets.builtIn()) {
      String trust = target.trust().name().toLowerCase(Locale.ROOT).replace('_', '-');
      text.append(target.name())
          .append(" (")
          .append(trust)
          .append(")\n  ")
          .append(target.summary())
          .append('\n');
      for (Description.Parameter parameter : target.parameters()) {
        String setting = parameter.name() + "=" + parameter.defaultValue();
        text.append(String.format(Locale.ROOT, "    %-26s %s\n", setting, parameter.allowed()));
      }
      text.append('\n');
    }
    text.append("Use one as: dedupscan scan -t NAME[:key=value,...] PATH\n")
        .append(
            "For another system, give -t the path of a TOML definition; docs/targets.md shows how.\n");
    terminal.print(text.toString());
    return ExitCode.COMPLETE;
  }
}
