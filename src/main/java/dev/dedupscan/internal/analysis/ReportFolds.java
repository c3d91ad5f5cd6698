package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.estimate.SampledResultSection;
import dev.dedupscan.internal.estimate.SampledTargetSection;
import dev.dedupscan.internal.findings.Notes;
import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.fold.Section;
import dev.dedupscan.internal.fold.ShardFold;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.Request;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** All the sections of one report, over the shards that one thread or task has been given. */
public final class ReportFolds implements ShardFold<ReportFolds>, Serializable {
  private final ReportPlan reportPlan;
  private final List<Section> sections = new ArrayList<>();

  public ReportFolds(ReportPlan reportPlan) {
    this.reportPlan = reportPlan;
    Iterator<CutColumns> sources = reportPlan.sources().iterator();
    Request request = reportPlan.request();
    Sampling sampling = reportPlan.plan().sampling();
    for (int blockSize : request.blockSizes()) {
      sections.add(
          sampling.isExact()
              ? new ResultSection(blockSize, sources.next(), reportPlan)
              : new SampledResultSection(blockSize, request.codecs(), sources.next(), sampling));
    }
    for (Target target : request.targets()) {
      // A target that does not compress loses nothing to a compression sample.
      boolean exact =
          target.model().cut().codecs().isEmpty() ? sampling.index() == 1 : sampling.isExact();
      sections.add(
          exact
              ? new TargetSection(target, sources.next(), reportPlan)
              : new SampledTargetSection(target, sources.next(), sampling));
    }
  }

  /** The final pass on one host. */
  public static ReportFolds run(
      ScanSummary scan, EntrySource entries, Request request, int threads, ScanListener listener)
      throws IOException {
    ReportPlan plan = ReportPlan.of(scan, request, entries);
    return ShardFold.run(entries, () -> new ReportFolds(plan), threads, listener);
  }

  /** Reads every stream to its end, needed or not, so that all damage in a saved scan is found. */
  @Override
  public void addShard(EntrySource entries, int shard) throws IOException {
    for (ScanPlan.EntryStream stream : reportPlan.plan().streams()) {
      List<Section> readers = new ArrayList<>(sections);
      readers.removeIf(section -> section.source.cut() != stream.cutNumber());
      try (EntryCursor cursor = entries.open(stream.number(), shard)) {
        for (BlockReader blocks = new BlockReader(cursor, stream); blocks.next(); ) {
          for (int i = 0; i < readers.size(); i++) {
            readers.get(i).accept(blocks, stream.holdsPositions());
          }
        }
      }
    }
    sections.forEach(Section::endShard);
  }

  @Override
  public void merge(ReportFolds other) {
    for (int i = 0; i < sections.size(); i++) {
      sections.get(i).merge(other.sections.get(i));
    }
  }

  @Override
  public long heapBytes() {
    return (long) VolumeFold.BYTES_PER_VOLUME * reportPlan.volumes() * sections.size();
  }

  /** The report, once every shard has been added or merged in. */
  public Report report(ScanSummary summary, Notes notes) {
    List<String> volumeNames = summary.volumeNames();
    ReportParts parts = new ReportParts(notes);
    for (Section section : sections) {
      section.report(parts, volumeNames, summary.input().files());
    }
    return parts.report(summary, false);
  }
}
