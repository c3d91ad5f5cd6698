package dev.dedupscan.internal.spot;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.estimate.SpotCheckEstimator.CutSample;
import dev.dedupscan.internal.estimate.SpotCheckEstimator.Observation;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.spot.BlockSampler.SampledBlock;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Takes the inputs of a walk, then reads a sample of each cut's blocks. */
public final class SpotCheck {
  public static final String NO_PIPES =
      "a spot check jumps about in its input, which a pipe does not allow; use --fast, or name a file or device";

  private static final int FIRST_ROUND = 32;

  private final List<BlockSampler> samplers = new ArrayList<>();
  private final IdentityHashMap<Input, OpenInput> sources = new IdentityHashMap<>();
  private final Map<SampledBlock, @Nullable Block> blocks =
      Collections.synchronizedMap(new IdentityHashMap<>());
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
      samplers.add(new BlockSampler(cut, BlockSampler.sizeFor(cut)));
    }
  }

  /** Adds an input to those that the sample is drawn from. */
  public void add(Input input) {
    require(input.kind() != Input.Kind.STREAM, NO_PIPES);
    files++;
    for (BlockSampler sampler : samplers) {
      sampler.add(input);
    }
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
  public List<CutSample> read(Budget budget) throws IOException {
    long total = 0;
    for (BlockSampler sampler : samplers) {
      for (SampledBlock sampled : sampler.sample()) {
        total += sampled.bytes();
        sources.computeIfAbsent(
            sampled.input(),
            input -> new OpenInput(new Input.Range(input, 0, input.size()), findings));
      }
    }
    totalBytes = total;
    List<List<SampledBlock>> tried = new ArrayList<>();
    try {
      for (BlockSampler sampler : samplers) {
        tried.add(readInRounds(sampler, budget));
      }
    } finally {
      sources.values().forEach(OpenInput::close);
    }
    List<CutSample> samples = new ArrayList<>();
    for (int cut = 0; cut < samplers.size(); cut++) {
      samples.add(readable(samplers.get(cut), tried.get(cut)));
    }
    long unopenable = sources.values().stream().filter(OpenInput::isUnopenable).count();
    findings.count(files - unopenable, samples.get(0).allBytes(), 0);
    return samples;
  }

  /**
   * Each round is as large as all before it, and goes through its inputs from front to back, which
   * spares a disk's heads. Half a round is no random sample, so a stop keeps only the whole ones.
   */
  private List<SampledBlock> readInRounds(BlockSampler sampler, Budget budget) throws IOException {
    List<SampledBlock> sample = sampler.sample();
    try (SpotReader reader = new SpotReader(sampler.cut, budget, findings, stopped)) {
      for (int done = 0; done < sample.size(); ) {
        int end = Math.min(sample.size(), Math.max(FIRST_ROUND, 2 * done));
        List<SampledBlock> round = new ArrayList<>(sample.subList(done, end));
        round.sort(
            Comparator.comparing((SampledBlock sampled) -> sampled.input().name())
                .thenComparingLong(sampled -> sampled.offset()));
        round.forEach(sampled -> source(sampled).retain());
        Threads.runAll(
            budget.readers(),
            round.size(),
            (thread, number) -> {
              SampledBlock sampled = round.get(number);
              blocks.put(sampled, reader.read(thread, sampled, source(sampled)));
              source(sampled).release();
              doneBytes.addAndGet(sampled.bytes());
            });
        if (stopped.getAsBoolean()) {
          cutShort = true;
          return sample.subList(0, done);
        }
        done = end;
      }
    }
    return sample;
  }

  private OpenInput source(SampledBlock sampled) {
    return Objects.requireNonNull(sources.get(sampled.input()));
  }

  /** Leaves what is known to be unreadable out of the sample, and out of what it stands for. */
  private CutSample readable(BlockSampler sampler, List<SampledBlock> tried) {
    long count = sampler.allBlocks;
    long bytes = sampler.allBytes;
    for (Map.Entry<Input, OpenInput> source : sources.entrySet()) {
      if (source.getValue().isUnopenable()) {
        count -= sampler.blocksOf(source.getKey());
        bytes -= source.getKey().size();
      }
    }
    List<Observation> observations = new ArrayList<>();
    for (SampledBlock sampled : tried) {
      Block block = blocks.get(sampled);
      if (block != null) {
        observations.add(new Observation(sampled.bytes(), block));
      } else if (!source(sampled).isUnopenable()) {
        count--;
        bytes -= sampled.bytes();
      }
    }
    return new CutSample(count, bytes, observations);
  }
}
