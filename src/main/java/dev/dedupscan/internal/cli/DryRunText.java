package dev.dedupscan.internal.cli;

import com.google.gson.GsonBuilder;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.PlainText;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.DryRun;
import dev.dedupscan.report.ReportFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Writes what {@code scan --dry-run} found: as JSON if that was asked for, else for a person. */
final class DryRunText {
  private DryRunText() {}

  static String render(DryRun run, ReportFormat format, boolean checkpoint) {
    List<String> directories = run.spillDirectories().stream().map(PathNames::name).toList();
    return format == ReportFormat.JSON
        ? json(run, directories)
        : text(run, PlainText.of(String.join(", ", directories)), checkpoint);
  }

  private static String json(DryRun run, List<String> directories) {
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("schema", 1);
    keys.put("dryRun", true);
    keys.put("files", run.files());
    keys.put("bytes", run.bytes());
    keys.put("streams", run.streams());
    keys.put("errorCount", run.errorCount());
    keys.put("memoryBytes", run.memoryBytes());
    keys.put("worstCaseSpillBytes", run.worstCaseSpillBytes());
    keys.put("spillDirectories", directories);
    keys.put("freeSpillBytes", run.freeSpillBytes());
    return new GsonBuilder().setPrettyPrinting().create().toJson(keys) + "\n";
  }

  private static String spill(DryRun run) {
    String known = Sizes.format(run.worstCaseSpillBytes());
    if (run.streams() > 0) {
      return "unknown, since a pipe has no size; " + known + " without the pipes";
    }
    return run.worstCaseSpillBytes() == 0
        ? "none: the index fits in memory"
        : known + ", if no block repeats";
  }

  private static String text(DryRun run, String directories, boolean checkpoint) {
    return "Dry run: nothing was scanned.\n"
        + "To read           "
        + Sizes.format(run.bytes())
        + " ("
        + run.bytes()
        + " bytes) in "
        + run.files()
        + (run.files() == 1 ? " file" : " files")
        + (run.streams() == 0 ? "" : ", not counting what comes through pipes")
        + "\n"
        + "Memory budget     "
        + Sizes.format(run.memoryBytes())
        + "\n"
        + "Worst-case spill  "
        + spill(run)
        + "\n"
        + "Room to spill     "
        + Sizes.format(run.freeSpillBytes())
        + " in "
        + directories
        + "\n"
        + (run.worstCaseSpillBytes() > run.freeSpillBytes()
            ? "The worst case does not fit. "
                + (checkpoint
                    ? "Put the --checkpoint on a larger disk"
                    : "Add a --spill-dir, raise --memory")
                + " or use --index-sample.\n"
            : "");
  }
}
