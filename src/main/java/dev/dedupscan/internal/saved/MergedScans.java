package dev.dedupscan.internal.saved;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.index.MergeCursor;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.RunStore.Directory;
import dev.dedupscan.internal.model.ProgressCounter;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.RefusedFileException;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Saved scans read as one, in memory and open files that do not grow with their entries. */
public final class MergedScans implements EntrySource {
  private final List<SavedScanFile> scans = new ArrayList<>();
  private final List<Integer> firstVolumes = new ArrayList<>();
  public final ScanSummary summary;
  private final RunStore store;
  private final boolean staged;

  /** Reads the headers. If one merge cannot take all files, groups are merged into {@code home}. */
  public MergedScans(
      List<Path> files,
      boolean byScan,
      Budget budget,
      Directory home,
      FileOpener disk,
      ScanListener listener)
      throws IOException {
    require(!files.isEmpty(), "name at least one saved scan");
    for (Path file : files) {
      scans.add(SavedScanFile.open(file, disk));
    }
    summary = MergedSummary.of(scans, byScan, listener::onWarning);
    int volume = 0;
    for (SavedScanFile scan : scans) {
      firstVolumes.add(summary.plan().volumes() ? volume : 0);
      volume += scan.plan().volumes() ? scan.summary().volumeCount() : 1;
    }
    store = budget.newRunStore(summary.plan().shapes(), home, disk);
    staged = scans.size() > budget.fanIn();
    if (staged) {
      stage(budget, listener);
    }
  }

  /** Refuses to replace one of the scans by a merge that has less than it. */
  public void checkReplaceable(Path output) throws IOException {
    for (SavedScanFile scan : scans) {
      List<String> lost = SharedCuts.beyond(summary.plan().cuts(), scan.plan().cuts());
      if (!lost.isEmpty() && Files.exists(output) && Files.isSameFile(output, scan.path())) {
        throw new RefusedFileException(
            "%s would lose its %s, which not every scan has. Merge into another file, or scan with: %s",
            output, String.join("; ", lost), scan.summary().options());
      }
    }
  }

  private void stage(Budget budget, ScanListener listener) throws IOException {
    int runs = summary.plan().runCount();
    ProgressCounter steps = new ProgressCounter(Progress.Phase.MERGING, runs, listener);
    Threads.runAll(
        budget.threads(),
        runs,
        (thread, number) -> {
          int stream = number / EntryShape.SHARDS;
          int shard = number % EntryShape.SHARDS;
          for (int from = 0; from < scans.size(); from += budget.fanIn()) {
            int to = Math.min(scans.size(), from + budget.fanIn());
            store.append(stream, shard, openGroup(stream, shard, from, to));
          }
          steps.step();
        });
  }

  @Override
  public EntryCursor open(int stream, int shard) throws IOException {
    return staged
        ? MergeCursor.of(store.open(stream, shard), store.shapes().get(stream).codecs())
        : openGroup(stream, shard, 0, scans.size());
  }

  private EntryCursor openGroup(int stream, int shard, int from, int to) {
    List<EntryCursor> cursors = new ArrayList<>();
    for (int i = from; i < to; i++) {
      cursors.add(
          new AlignedScan(scans.get(i), summary.plan(), firstVolumes.get(i), store.buffers())
              .open(stream, shard));
    }
    return MergeCursor.of(cursors, store.shapes().get(stream).codecs());
  }
}
