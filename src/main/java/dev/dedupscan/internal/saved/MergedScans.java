package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.index.MergeCursor;
import dev.dedupscan.internal.index.RunDirectory;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.model.ProgressCounter;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Parallel;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Saved scans read as one, in memory and open files that do not grow with their entries. */
public final class MergedScans implements EntrySource {
  private final List<SavedScanFile> scans = new ArrayList<>();
  private final List<Integer> firstVolumes = new ArrayList<>();
  private final ScanSummary summary;
  private final RunStore store;
  private final boolean staged;

  /**
   * Reads the headers. More files than one merge can take are first merged in groups, into {@code
   * home}.
   */
  public MergedScans(
      List<Path> files, Budget budget, RunDirectory home, FileOpener disk, ScanListener listener)
      throws IOException {
    if (files.isEmpty()) {
      throw new InvalidSettingException("name at least one saved scan");
    }
    for (Path file : files) {
      scans.add(SavedScanFile.open(file, disk));
    }
    summary = MergedSummary.of(scans, listener::onWarning);
    int volume = 0;
    for (SavedScanFile scan : scans) {
      firstVolumes.add(summary.plan().volumes() ? volume : 0);
      volume += scan.summary.plan().volumes() ? scan.summary.volumeCount() : 1;
    }
    store = budget.newRunStore(summary.plan(), home, disk);
    staged = scans.size() > budget.fanIn();
    if (staged) {
      stage(budget, listener);
    }
  }

  private void stage(Budget budget, ScanListener listener) throws IOException {
    int runs = summary.plan().runCount();
    ProgressCounter steps = new ProgressCounter(Progress.Phase.MERGING, runs, listener);
    Parallel.run(
        budget.threads(),
        runs,
        (thread, number) -> {
          int stream = number / EntryShape.SHARDS;
          int shard = number % EntryShape.SHARDS;
          for (int from = 0; from < scans.size(); from += budget.fanIn()) {
            store.append(
                stream,
                shard,
                openGroup(stream, shard, from, Math.min(scans.size(), from + budget.fanIn())));
          }
          steps.step();
        });
  }

  public ScanSummary summary() {
    return summary;
  }

  @Override
  public EntryCursor open(int stream, int shard) throws IOException {
    return staged
        ? MergeCursor.of(store.open(stream, shard), store.shapes().get(stream).codecs())
        : openGroup(stream, shard, 0, scans.size());
  }

  private EntryCursor openGroup(int stream, int shard, int from, int to) {
    ScanPlan.EntryStream merged = summary.plan().streams().get(stream);
    Cut cut = merged.cut();
    List<EntryCursor> cursors = new ArrayList<>();
    for (int i = from; i < to; i++) {
      ScanPlan own = scans.get(i).summary.plan();
      int ownCut = 0;
      while (!own.cuts().get(ownCut).cutsLike(cut)) {
        ownCut++;
      }
      EntryCursor entries = openSampled(scans.get(i), ownCut, merged.holdsPositions(), shard);
      cursors.add(new AlignedCursor(entries, own.cuts().get(ownCut), cut, firstVolumes.get(i)));
    }
    return MergeCursor.of(cursors, cut.codecs().size());
  }

  /** One cut's index or positions, as if the scan had been made with the merged sampling. */
  private EntryCursor openSampled(SavedScanFile scan, int cut, boolean positions, int shard) {
    ScanPlan own = scan.summary.plan();
    Sampling sampling = summary.plan().sampling();
    boolean drawn = positions && own.sampling().isExact();
    ScanPlan.EntryStream stream =
        positions && !drawn ? own.positionStream(cut) : own.blockStream(cut);
    EntryCursor entries = scan.open(stream, shard, store.buffers());
    if (own.sampling().equals(sampling)) {
      return entries;
    }
    if (own.volumes()) {
      entries = new UntaggedCursor(entries, stream);
    }
    if (drawn) {
      entries = new LevelCursor(entries, SplitMix.of(scan.summary.parts().get(0).origin().id()));
    }
    return new ThinnedCursor(entries, positions, sampling);
  }
}
