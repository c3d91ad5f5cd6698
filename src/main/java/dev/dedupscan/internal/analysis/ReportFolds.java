package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.estimate.SampledResultSection;
import dev.dedupscan.internal.estimate.SampledSection;
import dev.dedupscan.internal.estimate.SampledTargetSection;
import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.fold.Section;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.Asked;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** All the folds of one report, over the shards that one thread or task has been given. */
public final class ReportFolds implements Serializable {
  private final ReportPlan outline;
  private final List<Section> sections = new ArrayList<>();

  public ReportFolds(ReportPlan outline) {
    this.outline = outline;
    Iterator<CutColumns> bindings = outline.bindings().iterator();
    Asked asked = outline.request().asked();
    Sampling sampling = outline.plan().sampling();
    for (int blockSize : asked.blockSizes()) {
      sections.add(
          sampling.isExact()
              ? new ResultSection(
                  blockSize,
                  asked.codecs(),
                  bindings.next(),
                  outline.newVolumeFold(ResultSection::cost))
              : new SampledResultSection(blockSize, asked.codecs(), bindings.next(), sampling));
    }
    for (Target target : outline.request().targets()) {
      // A target that does not compress loses nothing to a compression sample.
      boolean exact = target.cut().codecs().isEmpty() ? sampling.index() == 1 : sampling.isExact();
      sections.add(
          exact
              ? new TargetSection(target, bindings.next(), outline.newVolumeFold(target::cost))
              : new SampledTargetSection(target, bindings.next(), sampling));
    }
  }

  /**
   * Reads every stream to its end, needed or not, so that no damage in a saved scan goes unseen.
   */
  public void addShard(EntrySource entries, int shard) throws IOException {
    for (int stream = 0; stream < outline.plan().streams(); stream++) {
      try (EntryCursor cursor = entries.open(stream, shard)) {
        BlockReader blocks = new BlockReader(cursor, outline.plan().volumes());
        if (stream < outline.plan().cuts().size()) {
          addStream(stream, blocks);
        } else {
          addPositions(stream, blocks);
        }
      }
    }
  }

  /** A cut's positions follow its index, so they end the shard for its sections. */
  private void addPositions(int stream, BlockReader blocks) throws IOException {
    List<SampledSection> readers = new ArrayList<>();
    List<Block> views = new ArrayList<>();
    for (Section section : sections) {
      if (section instanceof SampledSection sampled
          && outline.plan().positionStream(section.binding.cut()) == stream) {
        readers.add(sampled);
        views.add(section.binding.view(blocks));
      }
    }
    while (blocks.next()) {
      for (int i = 0; i < readers.size(); i++) {
        readers.get(i).addPositions(views.get(i));
      }
    }
    for (SampledSection reader : readers) {
      reader.samples.endShard();
    }
  }

  private void addStream(int stream, BlockReader blocks) throws IOException {
    List<Section> readers = new ArrayList<>();
    List<Block> views = new ArrayList<>();
    for (Section section : sections) {
      if (section.binding.cut() == stream) {
        readers.add(section);
        views.add(section.binding.view(blocks));
      }
    }
    while (blocks.next()) {
      Tally tally = blocks.tally();
      for (int i = 0; i < readers.size(); i++) {
        if (tally == null) {
          readers.get(i).add(views.get(i));
        } else {
          readers.get(i).add(tally, blocks);
        }
      }
    }
  }

  public void merge(ReportFolds other) {
    for (int i = 0; i < sections.size(); i++) {
      sections.get(i).merge(other.sections.get(i));
    }
  }

  /** The report, once every shard has been added or merged in. */
  public Report report(ScanSummary summary, List<String> notes) {
    List<String> volumeNames = summary.volumeNames();
    ReportParts figures = new ReportParts(notes);
    for (Section section : sections) {
      section.report(figures, volumeNames, summary.input().files());
    }
    return figures.report(summary.status(), summary.input(), method(summary, false));
  }

  public static Method method(ScanSummary summary, boolean spotCheck) {
    List<Origin> origins = new ArrayList<>();
    for (ScanPart part : summary.parts()) {
      origins.add(part.origin());
    }
    ScanPlan plan = summary.plan();
    return new Method(
        Versions.dedupscan(),
        spotCheck ? "none" : plan.digest().label(),
        plan.sampling().compress(),
        plan.sampling().index(),
        spotCheck,
        origins);
  }
}
