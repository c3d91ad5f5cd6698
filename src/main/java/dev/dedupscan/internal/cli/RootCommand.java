package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.util.Versions;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.Spec;

/** {@code dedupscan} with no command. */
@Command(
    name = "dedupscan",
    versionProvider = RootCommand.class,
    synopsisSubcommandLabel = "COMMAND",
    description = "Measures how much space deduplication and compression would save.",
    footer = {
      "%nExamples:",
      "  dedupscan scan /data                        dedup and LZ4 on 4 KiB blocks",
      "  dedupscan scan -t zfs:dedup=on /data        the space that ZFS would take",
      "  dedupscan scan --save a.dds /data           on each host; then, in one place:",
      "  dedupscan report -o all.html a.dds b.dds",
      "  dedupscan generate -s 10g --dedup 3 --compress 2 test.bin",
      "  dedupscan /data out 4k 16k LZ4              CompScan's arguments and CSV files",
      "%n'dedupscan COMMAND --help' lists a command's options, 'dedupscan --mapOptions' CompScan's.",
      "%nExit codes: 0 complete, 1 failed, 2 wrong usage, 3 some input could not be read,",
      "4 stopped at the time limit, 130 or 143 stopped by a signal."
    })
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class RootCommand implements Callable<Integer>, IVersionProvider {
  @Spec CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 1000,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the versions of dedupscan and its codecs.")
  boolean version;

  @Override
  public Integer call() {
    spec.commandLine().usage(spec.commandLine().getErr());
    return ExitCode.USAGE;
  }

  @Override
  public String[] getVersion() {
    return new String[] {
      "dedupscan " + Versions.dedupscan(),
      Versions.of("lz4") + ", " + Versions.of("zstd") + ", Java " + Runtime.version()
    };
  }
}
