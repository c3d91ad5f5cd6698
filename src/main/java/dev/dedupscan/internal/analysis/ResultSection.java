package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.Section;
import dev.dedupscan.internal.fold.Sums;
import dev.dedupscan.internal.model.Asked;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The figures at one block size. */
final class ResultSection extends Section {
  private final int blockSize;
  private final List<Asked.NamedCodec> codecs;
  private final TotalsFold totals;

  ResultSection(
      int blockSize,
      List<Asked.NamedCodec> codecs,
      CutColumns binding,
      @Nullable VolumeFold volumes) {
    super(binding, volumes);
    this.blockSize = blockSize;
    this.codecs = codecs;
    this.totals = new TotalsFold(codecs.size());
  }

  /** The space for a block after dedup and the first codec. */
  static long cost(Block block, long references) {
    return references == 0 || block.kind() != BlockKind.DATA ? 0 : TotalsFold.storedSize(block, 0);
  }

  @Override
  public void add(Block block) {
    super.add(block);
    totals.add(block);
  }

  @Override
  public void merge(Section other) {
    super.merge(other);
    totals.merge(((ResultSection) other).totals);
  }

  @Override
  public void report(ReportParts figures, List<String> volumeNames, long files) {
    List<CodecResult> results = new ArrayList<>();
    for (int codec = 0; codec < codecs.size(); codec++) {
      results.add(
          new CodecResult(
              codecs.get(codec).typed(),
              Figure.exact(totals.compressedBytes[codec]),
              Figure.exact(totals.uniqueCompressedBytes[codec]),
              Sums.asList(totals.compressibility[codec])));
    }
    figures.results.add(
        tallies.result(
            blockSize,
            Figure.exact(totals.uniqueBlocks),
            Figure.exact(totals.uniqueBytes),
            totals.repeats.counts(),
            results,
            breakdown(volumeNames, totals.uniqueCompressedBytes[0])));
  }
}
