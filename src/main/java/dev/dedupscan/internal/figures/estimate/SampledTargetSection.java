package dev.dedupscan.internal.figures.estimate;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.figures.fold.Section;
import dev.dedupscan.internal.figures.targets.ScanFacts;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.report.Figure;
import java.util.List;

/** The figures on one storage target, from a sampled scan. */
public final class SampledTargetSection extends SampledSection {
  private final TargetEstimator target;

  public SampledTargetSection(Target target, CutColumns source, Sampling sampling) {
    super(source, sampling);
    boolean sampleIsIndex = source.columns().length == 0 && target.model().deduplicates();
    this.target =
        new TargetEstimator(
            target, sampleIsIndex ? sampling.index() : sampling.compress(), samples);
  }

  @Override
  protected void add(Block block) {
    super.add(block);
    if (block.kind != BlockKind.DATA) {
      target.add(SumEstimator.Sample.EMPTY, block);
    }
  }

  @Override
  void addSized(Block block) {
    target.add(SumEstimator.Sample.DISTINCT, block);
  }

  @Override
  protected void addPositions(Block block) {
    target.add(SumEstimator.Sample.POSITIONS, block);
  }

  @Override
  protected void addOrdered(Block block, WritePlace place) {
    target.addOrdered(block, place);
  }

  @Override
  public void merge(Section other) {
    super.merge(other);
    target.merge(((SampledTargetSection) other).target);
  }

  @Override
  public void report(ReportParts parts, List<String> volumeNames, ScanFacts scan) {
    double most =
        (double) (indexedBytes + Math.max(0, tallies.get(Tally.DATA_BYTES) - referencedBytes));
    SumEstimator.Population all =
        new SumEstimator.Population(
            tallies.get(Tally.DATA_BLOCKS),
            distinct(parts),
            new Estimate(most, (double) indexedBytes, most),
            false);
    Figure dataBytes = tallies.dataBytesOn(target.target);
    parts.targets.add(target.result(all, dataBytes, scan, parts.notes));
  }
}
