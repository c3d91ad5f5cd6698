package dev.dedupscan.internal.cli;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.internal.os.UnixModes;
import dev.dedupscan.internal.saved.SavedScanWriter;
import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.report.ReportOptions;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** One place that a report goes to, in one format. */
public record ReportOutput(Path path, ReportFormat format, ReportOptions options) {
  static final Path STANDARD = Path.of("-");

  /** What is written: a report or a diff. */
  @FunctionalInterface
  public interface Body {
    void write(ReportFormat format, ReportOptions options, Writer out) throws IOException;
  }

  public static Body bodyOf(Report report) {
    return (format, options, out) -> format.write(report, options, out);
  }

  private static boolean isStandard(Path path) {
    return path.equals(STANDARD) || path.toString().equals("/dev/stdout");
  }

  public boolean isStandard() {
    return isStandard(path);
  }

  boolean isTextOnStandard() {
    return isStandard() && format == ReportFormat.TEXT;
  }

  /** Fails now if a report could not go there. A file is added to those in use. */
  public static void check(Path path, List<Path> inUse) throws IOException {
    if (isStandard(path) || isStream(path)) {
      return;
    }
    checkFile(path, inUse);
    // As in "report -o *.dds", where the report's name was forgotten.
    require(
        !SavedScanWriter.hasWritten(path),
        "%s is a saved scan, which the report would replace; choose another name",
        path);
    inUse.add(path);
  }

  /** Fails now if a file could not be written, or would replace one of {@code inUse}. */
  static void checkFile(Path output, List<Path> inUse) throws IOException {
    require(!isStandard(output), "a saved scan cannot go to standard output; name a file");
    // The names are compared first, since an input on a hung mount ends the comparison of files.
    for (Path other : inUse) {
      checkDiffers(
          output, output.toAbsolutePath().normalize().equals(other.toAbsolutePath().normalize()));
    }
    if (Files.exists(output)) {
      Threads.runUnlessHung(
          "output-check",
          () -> {
            for (Path named : inUse) {
              Path other = named.equals(STANDARD) ? Path.of("/dev/stdin") : named;
              checkDiffers(output, Files.exists(other) && Files.isSameFile(output, other));
            }
          });
    }
    AtomicFile.checkWritable(output);
  }

  private static void checkDiffers(Path output, boolean same) {
    require(
        !same,
        "writing %s would replace a file that this command also uses; choose another name",
        output);
  }

  /** Whether it is a pipe, terminal or open descriptor, which is written to but not replaced. */
  private static boolean isStream(Path path) throws IOException {
    int type = UnixModes.of(path);
    boolean descriptor = path.startsWith("/dev/fd") || path.startsWith("/dev/stderr");
    return type == UnixModes.PIPE
        || type == UnixModes.CHARACTER_DEVICE
        || descriptor && type == UnixModes.FILE;
  }

  /** If the file cannot be written, the report is printed instead, since it may have cost days. */
  public void write(Body report, Terminal terminal) throws IOException {
    if (isStandard()) {
      print(report, terminal);
      return;
    }
    try {
      if (isStream(path)) {
        try (OutputStream out = Files.newOutputStream(path, StandardOpenOption.APPEND)) {
          writeTo(out, report);
        }
      } else {
        AtomicFile.write(path, out -> writeTo(out, report), FileOpener.REAL);
      }
    } catch (IOException e) {
      print(report, terminal);
      throw Failures.explain(
          "cannot write " + path, e, "The report went to standard output instead.");
    }
  }

  public void print(Body report, Terminal terminal) throws IOException {
    try {
      writeTo(terminal.out(), report);
    } catch (IOException e) {
      writeTo(terminal.err(), report);
      throw Failures.explain(
          "cannot write to standard output", e, "The report went to standard error instead.");
    }
  }

  public void writeTo(OutputStream out, Body report) throws IOException {
    Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
    report.write(format, options, text);
    text.flush();
  }
}
