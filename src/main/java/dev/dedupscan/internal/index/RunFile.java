package dev.dedupscan.internal.index;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file that holds runs of one shard, end to end. Runs are only ever added to it. */
public record RunFile(Path path, List<Run> runs) {
  public RunFile {
    runs = List.copyOf(runs);
  }

  public long end() {
    return runs.isEmpty() ? 0 : runs.get(runs.size() - 1).end();
  }

  RunFile with(Run run) {
    List<Run> more = new ArrayList<>(runs);
    more.add(run);
    return new RunFile(path, more);
  }
}
