package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.Entries;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.Asked;
import dev.dedupscan.internal.model.Part;
import dev.dedupscan.internal.model.Plan;
import dev.dedupscan.internal.model.Summary;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** All the folds of one report, over the shards that one thread or task has been given. */
public final class Folds implements Serializable {
  private static final long serialVersionUID = 1;

  private final Outline outline;
  private final List<Section> sections = new ArrayList<>();

  public Folds(Outline outline) {
    this.outline = outline;
    Iterator<Binding> bindings = outline.bindings().iterator();
    Asked asked = outline.request().asked();
    for (int blockSize : asked.blockSizes()) {
      VolumeFold volumes =
          outline.plan().volumes() ? outline.newVolumeFold(ResultSection::cost) : null;
      sections.add(new ResultSection(blockSize, asked.codecs(), bindings.next(), volumes));
    }
    for (Target target : outline.request().targets()) {
      sections.add(new TargetSection(target, bindings.next(), outline.newVolumeFold(target::cost)));
    }
  }

  /**
   * Reads every stream to its end, needed or not, so that no damage in a saved scan goes unseen.
   */
  public void addShard(Entries entries, int shard) throws IOException {
    for (int stream = 0; stream < outline.plan().streams(); stream++) {
      try (EntryCursor cursor = entries.open(stream, shard)) {
        addStream(stream, new BlockReader(cursor, outline.plan().volumes()));
      }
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

  public void merge(Folds other) {
    for (int i = 0; i < sections.size(); i++) {
      sections.get(i).merge(other.sections.get(i));
    }
  }

  /** The report, once every shard has been added or merged in. */
  public Report report(Summary summary, List<String> notes) {
    List<String> volumeNames = summary.volumeNames();
    List<BlockSizeResult> results = new ArrayList<>();
    List<TargetResult> targets = new ArrayList<>();
    for (Section section : sections) {
      if (section instanceof ResultSection result) {
        results.add(result.result(volumeNames));
      } else {
        targets.add(((TargetSection) section).result(volumeNames, summary.input().files()));
      }
    }
    List<Origin> origins = new ArrayList<>();
    for (Part part : summary.parts()) {
      origins.add(part.origin());
    }
    Plan plan = summary.plan();
    Method method =
        new Method(
            Versions.dedupscan(),
            plan.digest().label(),
            plan.sampling().compress(),
            plan.sampling().index(),
            false,
            origins);
    return new Report(summary.status(), summary.input(), results, targets, method, notes);
  }
}
