package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.cli.Cli;
import dev.dedupscan.internal.cli.Terminal;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Refuses, by name, the options of {@code dedupscan scan} that the job does not have. */
final class SingleHostOptions {
  private static final Map<String, String> INSTEAD =
      Map.of(
          "--threads",
          "set spark.task.cpus and the executors' cores",
          "--spill-dir",
          "set spark.local.dir",
          "--checkpoint",
          "Spark repeats lost tasks by itself",
          "--checkpoint-interval",
          "Spark repeats lost tasks by itself",
          "--files-from",
          "name the URIs as arguments",
          "--spot-check",
          "it reads little, so run it on one host",
          "--rate",
          "give the job fewer cores");

  private SingleHostOptions() {}

  /** Adds each as a hidden option that throws when it is given. */
  static void refuseIn(CommandSpec command, Terminal terminal) {
    CommandLine single =
        Objects.requireNonNull(new Cli(terminal).commandLine().getSubcommands().get("scan"));
    for (OptionSpec option : single.getCommandSpec().options()) {
      String name = option.longestName();
      if (command.findOption(name) == null) {
        command.addOption(
            OptionSpec.builder(option.names())
                .arity("0..1")
                .hidden(true)
                .preprocessor(
                    (arguments, spec, given, info) -> {
                      throw new CommandLine.ParameterException(
                          spec.commandLine(),
                          name
                              + " does not apply on Spark; "
                              + INSTEAD.getOrDefault(name, "leave it out"));
                    })
                .build());
      }
    }
  }
}
