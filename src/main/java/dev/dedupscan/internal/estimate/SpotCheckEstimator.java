package dev.dedupscan.internal.estimate;

import dev.dedupscan.internal.analysis.PlainBlock;
import dev.dedupscan.internal.analysis.ReportFolds;
import dev.dedupscan.internal.analysis.TotalsFold;
import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.model.Asked;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The figures of a spot check, from blocks drawn at random among all that each cut yields. */
public final class SpotCheckEstimator {
  private final ReportPlan outline;
  private final List<Drawn> cuts;
  private final ReportParts figures;

  /**
   * The sample of one cut.
   *
   * @param allBlocks the blocks that it was drawn from, empty ones included
   * @param allBytes their bytes
   */
  public record Drawn(long allBlocks, long allBytes, List<Spot> spots) {}

  /**
   * One block of a sample.
   *
   * @param bytes its length before the cut's tail rule
   */
  public record Spot(int bytes, Block block) {}

  private SpotCheckEstimator(ReportPlan outline, List<Drawn> cuts, List<String> notes) {
    this.outline = outline;
    this.cuts = cuts;
    this.figures = new ReportParts(notes);
  }

  /** The report, given a sample for each cut of the outline's plan. */
  public static Report report(
      ReportPlan outline, List<Drawn> cuts, ScanSummary summary, List<String> notes) {
    SpotCheckEstimator folds = new SpotCheckEstimator(outline, cuts, notes);
    folds.figures.notes.add(
        "Dedup figures are left out, since a sample of positions cannot give them. Use --fast or --index-sample for those.");
    Iterator<CutColumns> bindings = outline.bindings().iterator();
    for (int blockSize : outline.request().asked().blockSizes()) {
      folds.addResult(blockSize, bindings.next());
    }
    for (Target target : outline.request().targets()) {
      folds.addTarget(target, bindings.next(), summary.input().files());
    }
    return folds.figures.report(
        summary.status(), summary.input(), ReportFolds.method(summary, true));
  }

  private void addResult(int blockSize, CutColumns binding) {
    Drawn drawn = cuts.get(binding.cut());
    List<Asked.NamedCodec> codecs = outline.request().asked().codecs();
    Estimate bytes = Estimate.exact((double) drawn.allBytes);
    List<CodecResult> results = new ArrayList<>();
    for (int codec = 0; codec < codecs.size(); codec++) {
      int column = binding.columns().get(codec);
      MomentsAccumulator sizes = new MomentsAccumulator();
      for (Spot spot : drawn.spots) {
        sizes.add(isData(spot) ? TotalsFold.storedSize(spot.block, column) : 0, spot.bytes, 1);
      }
      Figure compressed = SampledResultSection.shrink(bytes, sizes, blockSize).figure();
      results.add(new CodecResult(codecs.get(codec).typed(), compressed, null, null));
    }
    figures.notes.add(SampledResultSection.NO_COMPRESSIBILITY);
    Estimate dataBytes = dataBytes(drawn, blockSize);
    figures.results.add(
        new BlockSizeResult(
            blockSize,
            Figure.exact(drawn.allBlocks),
            dataBlocks(drawn).restOf((double) drawn.allBlocks).figure(),
            dataBytes.restOf(bytes.value()).figure(),
            dataBytes.figure(),
            null,
            null,
            null,
            results,
            null));
  }

  private void addTarget(Target target, CutColumns binding, long files) {
    Drawn drawn = cuts.get(binding.cut());
    Figure dataBytes = dataBytes(drawn, target.cut().blockSize()).figure();
    if (target.deduplicates()) {
      figures.notes.add(
          "The space on " + target.name() + " is left out, since that target deduplicates.");
      figures.targets.add(
          new TargetResult(
              target.name(),
              target.parameters(),
              target.trust(),
              target.assumptions(),
              null,
              dataBytes,
              List.of(),
              List.of(),
              null));
      return;
    }
    long oneIn = Math.max(1, drawn.allBlocks / Math.max(1, drawn.spots.size()));
    TargetEstimator sample = new TargetEstimator(target, oneIn, new Samples());
    PlainBlock view = new PlainBlock(binding.columns().size());
    for (Spot spot : drawn.spots) {
      view.kind = spot.block.kind();
      view.length = spot.block.length();
      for (int codec = 0; codec < view.sizes.length; codec++) {
        view.sizes[codec] = spot.block.size(binding.columns().get(codec));
      }
      sample.addPositions(view);
    }
    Population all = new Population(drawn.allBlocks, Estimate.exact(0), true);
    figures.targets.add(sample.result(all, dataBytes, files, figures.notes));
  }

  private static boolean isData(Spot spot) {
    return spot.block.kind() == BlockKind.DATA;
  }

  private static Estimate dataBlocks(Drawn drawn) {
    MomentsAccumulator data = new MomentsAccumulator();
    for (Spot spot : drawn.spots) {
      data.add(isData(spot) ? 1 : 0, 1, 1);
    }
    return SampledResultSection.shrink(Estimate.exact((double) drawn.allBlocks), data, 1);
  }

  private Estimate dataBytes(Drawn drawn, int blockSize) {
    MomentsAccumulator data = new MomentsAccumulator();
    long dataSpots = 0;
    for (Spot spot : drawn.spots) {
      data.add(isData(spot) ? spot.bytes : 0, spot.bytes, 1);
      dataSpots += isData(spot) ? 1 : 0;
    }
    figures.noteIfFew(dataSpots, dataBlocks(drawn).high());
    return SampledResultSection.shrink(Estimate.exact((double) drawn.allBytes), data, blockSize);
  }
}
