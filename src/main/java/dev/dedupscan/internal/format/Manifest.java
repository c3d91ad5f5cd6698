package dev.dedupscan.internal.format;

import dev.dedupscan.internal.checkpoint.Journal;
import dev.dedupscan.internal.index.EntryShape;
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
public record Manifest(
    Map<String, String> settings,
    Origin origin,
    InputSummary read,
    List<String> volumes,
    Journal.Mark journal,
    long nextFile,
    List<Tier> files) {

  public Manifest {
    Objects.requireNonNull(settings);
    HeaderChecks.check(origin);
    HeaderChecks.check(read);
    Objects.requireNonNull(journal);
    volumes = List.copyOf(volumes);
    files = List.copyOf(files);
    for (Tier tier : files) {
      Objects.checkIndex(tier.file, nextFile);
    }
  }

  /** One run file, by its number, and the runs in it that count. */
  public record Tier(int stream, int shard, int tier, long file, List<Run> runs) {
    public Tier {
      runs = List.copyOf(runs);
      Objects.checkIndex(stream, Integer.MAX_VALUE);
      Objects.checkIndex(shard, EntryShape.SHARDS);
      Objects.checkIndex(tier, Long.SIZE);
      long end = 0;
      for (Run run : runs) {
        HeaderChecks.require(run.offset() == end && run.end() > end);
        end = run.end();
      }
    }
  }
}
