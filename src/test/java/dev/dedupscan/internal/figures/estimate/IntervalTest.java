package dev.dedupscan.internal.figures.estimate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.figures.targets.Targets;
import dev.dedupscan.report.Figure;
import dev.dedupscan.testing.ReportFigures;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class IntervalTest {
  @ParameterizedTest
  @EnumSource(Synthetic.Shape.class)
  void intervalsRarelyMissOnEitherSide(Synthetic.Shape shape) throws IOException {
    for (CoverageStudy.Mode mode : CoverageStudy.Mode.values()) {
      assertThat(CoverageStudy.run(shape, mode, 1000, 30))
          .isNotEmpty()
          .allSatisfy(
              (figure, score) ->
                  assertThat(Math.max(score.truthBelow, score.truthAbove))
                      .as("%s under %s", figure, mode)
                      .isLessThanOrEqualTo(2));
    }
  }

  @Test
  void oneBlockRepeatedAMillionTimesWrecksNothing() throws IOException {
    SplittableRandom random = new SplittableRandom(1);
    Synthetic input = Synthetic.Shape.SKEWED.make(random, 4000);
    Request request =
        Request.of(List.of(4096), List.of("lz4"), List.of(Targets.parse("vdo").spec()));
    Map<String, Figure> exact = ReportFigures.of(input.scan(request, Sampling.EXACT, random));
    // The block falls in the slice in about half of these.
    for (int trial = 0; trial < 8; trial++) {
      Map<String, Figure> found = ReportFigures.of(input.scan(request, new Sampling(2, 2), random));
      for (String name : List.of("compressedBytes", "vdo allocatedBytes")) {
        long truth = exact.get(name).value();
        assertThat(found.get(name).low()).isCloseTo(truth, withinPercentage(6));
        assertThat(found.get(name).high()).isCloseTo(truth, withinPercentage(6));
      }
    }
  }

  /** The chance of each count is worked out, so this is the true coverage and no trial. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5, 30, 400})
  void aRareClassIsCoveredAtEveryFrequency(int size) {
    for (double share = 0.0001; share < 1; share *= 1.1) {
      double chance = Math.pow(1 - share, size);
      double below = 0;
      double above = 0;
      for (int hits = 0; hits <= size; hits++) {
        // The common class is halfway, so the sample often shows no variance.
        double sum = 0.5 * (size - hits) + hits;
        Estimate found =
            new Moments(size, sum, size, sum, 0.25 * (size - hits) + hits).ratio(1e12, 1, 0, 1);
        below += 0.5 + share / 2 < found.low() ? chance : 0;
        above += 0.5 + share / 2 > found.high() ? chance : 0;
        chance *= share / (1 - share) * (size - hits) / (hits + 1);
      }
      assertThat(Math.max(below, above)).as("share %s", share).isLessThan(0.006);
    }
  }

  @Test
  void halfOfASmallInputMayHoldAllOfARareClass() {
    // All six of them are drawn once in 64 times, so none may be left outside.
    assertThat(40 * new Moments(20, 6, 20, 6, 6).ratio(40, 1, 0, 1).low())
        .isCloseTo(6, withinPercentage(0.001));
  }

  @Test
  void aLargeSampleGivesTheTextbookMargin() {
    double size = 1e6;
    Estimate half = new Moments(size, size / 2, size, size / 2, size / 2).ratio(4 * size, 1, 0, 1);
    Estimate count = Estimate.count(1_000_000, 0.25);

    double margin = 2.5758 * Math.sqrt(0.75 / size);
    assertThat(half.high() - 0.5).isCloseTo(0.5 * margin, withinPercentage(1));
    assertThat(0.5 - half.low()).isCloseTo(0.5 * margin, withinPercentage(1));
    assertThat(count.high() - 4e6).isCloseTo(4e6 * margin, withinPercentage(1));
    assertThat(4e6 - count.low()).isCloseTo(4e6 * margin, withinPercentage(1));
  }
}
