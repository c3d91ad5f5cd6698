package dev.dedupscan.internal.store;

import dev.dedupscan.internal.index.Run;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * What one checkpoint consists of. The names of these components are part of the file format.
 *
 * @param settings by option, the values that a resumed scan must repeat
 * @param read the findings of the readers; those of the walk are made anew by each run
 * @param nextFile the number of the next run file
 */
record Manifest(
    Map<String, String> settings,
    Origin origin,
    InputSummary read,
    List<String> volumes,
    Journal.Mark journal,
    long nextFile,
    List<Tier> files) {

  Manifest {
    Objects.requireNonNull(settings);
    Objects.requireNonNull(origin);
    Objects.requireNonNull(read);
    Objects.requireNonNull(journal);
    volumes = List.copyOf(volumes);
    files = List.copyOf(files);
  }

  /** One run file, by its number, and the runs in it that count. */
  record Tier(int stream, int shard, int tier, long file, List<Run> runs) {
    Tier {
      runs = List.copyOf(runs);
    }
  }
}
