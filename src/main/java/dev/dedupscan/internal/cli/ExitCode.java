package dev.dedupscan.internal.cli;

import dev.dedupscan.report.Report;

/** The exit codes. A signal gives 128 plus its number. */
public final class ExitCode {
  public static final int COMPLETE = 0;
  public static final int FAILED = 1;
  public static final int USAGE = 2;
  public static final int READ_ERRORS = 3;
  public static final int STOPPED = 4;

  private ExitCode() {}

  public static int of(Report.Status status) {
    return switch (status) {
      case COMPLETE -> COMPLETE;
      case READ_ERRORS -> READ_ERRORS;
      case STOPPED -> STOPPED;
    };
  }
}
