package dev.dedupscan.internal.spot;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.estimate.SpotCheckEstimator;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Parallel;
import dev.dedupscan.report.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** Takes the inputs of a walk, then reads a sample of each cut's blocks. */
public final class SpotCheck {
  private static final int FIRST_ROUND = 32;

  private final List<BlockSampler> draws = new ArrayList<>();
  private final IdentityHashMap<Input, Visit> visits = new IdentityHashMap<>();
  private final Findings findings;
  private final BooleanSupplier stopped;
  private final AtomicLong doneBytes = new AtomicLong();
  private volatile long totalBytes = -1;
  private long files;
  private boolean cutShort;

  public SpotCheck(List<Cut> cuts, Findings findings, BooleanSupplier stopped) {
    this.findings = findings;
    this.stopped = stopped;
    for (Cut cut : cuts) {
      draws.add(new BlockSampler(cut, BlockSampler.sizeFor(cut)));
    }
  }

  /** Adds an input to those that the sample is drawn from. */
  public void add(Input input) {
    if (input.isStream()) {
      throw pipeRefusal();
    }
    files++;
    for (BlockSampler draw : draws) {
      draw.add(input);
    }
  }

  public static InvalidSettingException pipeRefusal() {
    return new InvalidSettingException(
        "a spot check jumps about in its input, which a pipe does not allow; use --fast, or"
            + " name a file or device");
  }

  /** How much of the sample has been read. Any thread may ask. */
  public Progress progress() {
    return new Progress(Progress.Phase.READING, doneBytes.get(), totalBytes);
  }

  /** Whether a stop left part of the sample unread. */
  public boolean wasCutShort() {
    return cutShort;
  }

  /** Reads the samples, and counts in the findings all that they stand for. */
  public List<SpotCheckEstimator.Drawn> read(Budget budget) throws IOException {
    long total = 0;
    for (BlockSampler draw : draws) {
      for (SampledBlock pick : draw.picks()) {
        total += pick.bytes();
        visits.computeIfAbsent(pick.input, input -> new Visit(input, findings));
      }
    }
    totalBytes = total;
    List<List<SampledBlock>> tried = new ArrayList<>();
    try {
      for (BlockSampler draw : draws) {
        tried.add(readInRounds(draw, budget));
      }
    } finally {
      visits.values().forEach(Visit::close);
    }
    List<SpotCheckEstimator.Drawn> samples = new ArrayList<>();
    for (int cut = 0; cut < draws.size(); cut++) {
      samples.add(readable(draws.get(cut), tried.get(cut)));
    }
    long unopenable = visits.values().stream().filter(Visit::isUnopenable).count();
    findings.count(files - unopenable, samples.get(0).allBytes(), 0);
    return samples;
  }

  /**
   * Each round is as large as all before it, and goes through its inputs from front to back, which
   * spares a disk's heads. Half a round is no random sample, so a stop keeps only the whole ones.
   */
  private List<SampledBlock> readInRounds(BlockSampler draw, Budget budget) throws IOException {
    List<SampledBlock> picks = draw.picks();
    try (SpotReader reader = new SpotReader(draw.cut, budget, stopped)) {
      for (int done = 0; done < picks.size(); ) {
        int end = Math.min(picks.size(), Math.max(FIRST_ROUND, 2 * done));
        List<SampledBlock> round = new ArrayList<>(picks.subList(done, end));
        round.sort(
            Comparator.comparing((SampledBlock pick) -> pick.input.name())
                .thenComparingLong(pick -> pick.offset));
        round.forEach(pick -> visit(pick).expectRead());
        Parallel.run(
            budget.readers(),
            round.size(),
            (thread, number) -> {
              SampledBlock pick = round.get(number);
              reader.read(thread, pick, visit(pick));
              visit(pick).readDone();
              doneBytes.addAndGet(pick.bytes());
            });
        if (stopped.getAsBoolean()) {
          cutShort = true;
          return picks.subList(0, done);
        }
        done = end;
      }
    }
    return picks;
  }

  private Visit visit(SampledBlock pick) {
    return Objects.requireNonNull(visits.get(pick.input));
  }

  /** Leaves what is known to be unreadable out of the sample, and out of what it stands for. */
  private SpotCheckEstimator.Drawn readable(BlockSampler draw, List<SampledBlock> tried) {
    long blocks = draw.allBlocks;
    long bytes = draw.allBytes;
    for (Map.Entry<Input, Visit> visit : visits.entrySet()) {
      if (visit.getValue().isUnopenable()) {
        blocks -= draw.blocksOf(visit.getKey());
        bytes -= visit.getKey().info().size();
      }
    }
    List<SpotCheckEstimator.Spot> spots = new ArrayList<>();
    for (SampledBlock pick : tried) {
      if (visit(pick).isUnopenable()) {
        continue;
      }
      if (pick.block == null) {
        blocks--;
        bytes -= pick.bytes();
      } else {
        spots.add(new SpotCheckEstimator.Spot(pick.bytes(), pick.block));
      }
    }
    return new SpotCheckEstimator.Drawn(blocks, bytes, spots);
  }
}
