package dev.dedupscan.internal.cli;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.os.UnixModes;
import dev.dedupscan.internal.saved.SavedScanWriter;
import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.report.Report;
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
    return file == null || isStandardOutput(file) ? null : file;
  }

  private static boolean isStandardOutput(Path path) {
    return path.toString().equals("-") || path.toString().equals("/dev/stdout");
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
      case "dds" ->
          throw new InvalidSettingException(
              "-o writes a report, but %s is named like a saved scan; make one with 'scan --save'"
                  + " or 'merge'",
              file);
      case "pdf", "xls", "xlsx", "ods", "doc", "docx", "xml", "yaml", "yml" ->
          throw new InvalidSettingException(
              "no report has the format of %s; end the name in .html (which prints well), .csv,"
                  + " .json or .txt, or add -f",
              file);
      default -> ReportFormat.TEXT;
    };
  }

  /** Fails now if the report could not be written, or would replace one of {@code inUse}. */
  public void check(List<Path> inUse) throws IOException {
    Values.apply("--format", format, typed -> format());
    Path target = file();
    if (target != null && !isStream(target)) {
      checkOutput(target, inUse);
      // As in "report -o *.dds", where the report's name was forgotten.
      require(
          !SavedScanWriter.hasWritten(target),
          "%s is a saved scan, which the report would replace; choose another name",
          target);
    }
    // Refuses a name that promises another kind of file.
    format();
  }

  public static void checkOutput(Path output, List<Path> inUse) throws IOException {
    require(!isStandardOutput(output), "a saved scan cannot go to standard output; name a file");
    for (Path named : inUse) {
      Path other = named.toString().equals("-") ? Path.of("/dev/stdin") : named;
      boolean same =
          Files.exists(output) && Files.exists(other)
              ? Files.isSameFile(output, other)
              : output.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize());
      require(
          !same,
          "writing %s would replace a file that this command also uses; choose another name",
          output);
    }
    AtomicFile.checkWritable(output);
  }

  /** Whether it is a pipe, terminal or open descriptor, which is written to but not replaced. */
  private static boolean isStream(Path path) throws IOException {
    int type = UnixModes.of(path);
    boolean descriptor = path.startsWith("/dev/fd") || path.startsWith("/dev/stderr");
    return type == UnixModes.PIPE
        || type == UnixModes.CHARACTER_DEVICE
        || descriptor && type == UnixModes.FILE;
  }

  /** Writes the report. If a partial one goes to a file, also says so on the terminal. */
  void deliver(Report report, Terminal terminal) throws IOException {
    write(format().render(report), terminal);
    if (file() != null && report.status() != Report.Status.COMPLETE) {
      String cause =
          report.status() == Report.Status.STOPPED
              ? "the scan did not finish"
              : "some input could not be read";
      terminal.say("The report in " + file + " is partial: " + cause + ".");
    }
  }

  /** If the file cannot be written, the result is printed instead, since it may have cost days. */
  public void write(String result, Terminal terminal) throws IOException {
    Path target = file();
    if (target == null) {
      print(result, terminal);
      return;
    }
    try {
      if (isStream(target)) {
        Files.write(target, result.getBytes(StandardCharsets.UTF_8), StandardOpenOption.APPEND);
      } else {
        AtomicFile.write(target, result.getBytes(StandardCharsets.UTF_8), FileOpener.REAL);
      }
    } catch (IOException e) {
      print(result, terminal);
      throw Failures.explain(
          "cannot write " + target, e, "The report went to standard output instead.");
    }
  }

  private static void print(String result, Terminal terminal) throws IOException {
    try {
      terminal.print(result);
    } catch (IOException e) {
      terminal.err().print(result);
      throw Failures.explain(
          "cannot write to standard output",
          Throwables.getRootCause(e),
          "The report went to standard error instead.");
    }
  }
}
