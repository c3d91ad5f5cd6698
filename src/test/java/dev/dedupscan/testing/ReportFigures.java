package dev.dedupscan.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** Every figure of a report by name, to compare an estimate with an exact scan. */
public final class ReportFigures {
  private ReportFigures() {}

  public static Map<String, Figure> of(Report report) {
    Map<String, Figure> figures = new LinkedHashMap<>();
    for (BlockSizeResult result : report.results()) {
      String size = report.results().size() == 1 ? "" : result.blockSize() + " ";
      figures.put(size + "blocks", result.blocks());
      figures.put(size + "zeroBlocks", result.zeroBlocks());
      figures.put(size + "zeroBytes", result.zeroBytes());
      figures.put(size + "dataBytes", result.dataBytes());
      figures.put(size + "uniqueBlocks", result.uniqueBlocks());
      figures.put(size + "uniqueBytes", result.uniqueBytes());
      for (CodecResult codec : result.codecs()) {
        String name = size + (result.codecs().size() == 1 ? "" : codec.codec() + " ");
        figures.put(name + "compressedBytes", codec.compressedBytes());
        figures.put(name + "uniqueCompressedBytes", codec.uniqueCompressedBytes());
      }
    }
    for (TargetResult target : report.targets()) {
      figures.put(target.target() + " allocatedBytes", target.allocatedBytes());
      figures.put(target.target() + " dataBytes", target.dataBytes());
      for (TargetResult.Detail detail : target.details()) {
        figures.put(target.target() + " " + detail.key(), detail.figure());
      }
    }
    figures.values().removeIf(Objects::isNull);
    return figures;
  }

  /** Checks that each figure's interval holds its value and the exact one. */
  public static void assertCovers(Report estimate, Report exact) {
    Map<String, Figure> truth = of(exact);
    assertThat(of(estimate)).isNotEmpty();
    of(estimate)
        .forEach(
            (name, figure) -> {
              assertThat(figure.value()).as(name).isBetween(figure.low(), figure.high());
              assertThat(truth.get(name).value()).as(name).isBetween(figure.low(), figure.high());
              assertThat(figure.estimated() || figure.low() == figure.high()).as(name).isTrue();
            });
  }
}
