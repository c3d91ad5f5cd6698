package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.Disk;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.report.ReportFormat;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a report goes and in which format, and the writing of it. */
public final class OutputOptions {
  @Option(
      names = {"-f", "--format"},
      paramLabel = "FORMAT",
      description = "text, json, csv or html. Default: by the extension of -o, else text.")
  @Nullable String format;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "Write the report here instead of to standard output.")
  @Nullable Path file;

  /** The file to be written, if the report goes to one. */
  public @Nullable Path file() {
    return file == null || file.toString().equals("-") ? null : file;
  }

  public ReportFormat format() {
    if (format != null) {
      return Values.choice(format, ReportFormat.values());
    }
    String name = String.valueOf(file).toLowerCase(Locale.ROOT);
    return switch (name.substring(name.lastIndexOf('.') + 1)) {
      case "json" -> ReportFormat.JSON;
      case "csv" -> ReportFormat.CSV;
      case "html", "htm" -> ReportFormat.HTML;
      default -> ReportFormat.TEXT;
    };
  }

  /**
   * Fails before any work if the report could not be written, or would replace one of {@code
   * precious}.
   */
  public void check(List<Path> precious) throws IOException {
    Values.apply("--format", format, typed -> format());
    Path target = file();
    if (target != null && !isStream(target)) {
      checkOutput(target, precious);
    }
  }

  public static void checkOutput(Path output, List<Path> precious) throws IOException {
    for (Path other : precious) {
      boolean same =
          Files.exists(output) && Files.exists(other)
              ? Files.isSameFile(output, other)
              : output.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
      if (same) {
        throw new IllegalArgumentException(
            "writing "
                + output
                + " would replace a file that this command also uses; choose another name");
      }
    }
    AtomicFile.checkWritable(output);
  }

  /** Such as /dev/stdout or a named pipe, which cannot be replaced. A block device is none. */
  private static boolean isStream(Path path) throws IOException {
    if (!Files.exists(path) || !AtomicFile.isPosix(path)) {
      return false;
    }
    int type = (Integer) Files.getAttribute(path, "unix:mode") >>> 12;
    return type == 1 || type == 2;
  }

  /**
   * If the file cannot be written after all, the result goes to standard output: it may have cost
   * days.
   */
  public void write(String result, Terminal terminal) throws IOException {
    Path target = file();
    if (target == null) {
      terminal.print(result);
      return;
    }
    try {
      if (isStream(target)) {
        Files.write(target, result.getBytes(StandardCharsets.UTF_8), StandardOpenOption.WRITE);
      } else {
        AtomicFile.write(target, result.getBytes(StandardCharsets.UTF_8), Disk.REAL);
      }
    } catch (IOException e) {
      terminal.print(result);
      throw Failures.explain(
          "cannot write " + target, e, "The report went to standard output instead.");
    }
  }
}
