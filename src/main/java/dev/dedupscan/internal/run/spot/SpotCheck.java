package dev.dedupscan.internal.run.spot;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.figures.estimate.SpotCheckEstimator.CutSample;
import dev.dedupscan.internal.figures.estimate.SpotCheckEstimator.Observation;
import dev.dedupscan.internal.run.engine.Budget;
import dev.dedupscan.internal.run.spot.BlockSampler.SampledBlock;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.content.OpenInput;
import dev.dedupscan.report.Progress;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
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

  /** For each cut, the rounds of its sample that have been read in full. */
  private final Map<BlockSampler, List<SampledBlock>> tried = new HashMap<>();

  private boolean whole;

  public SpotCheck(List<Cut> cuts, Findings findings, BooleanSupplier stopped) {
    this.findings = findings;
    this.stopped = stopped;
    for (Cut cut : cuts) {
      samplers.add(new BlockSampler(cut, BlockSampler.sizeFor(cut)));
    }
  }

  /** Adds an input to those that the sample is drawn from. */
  public synchronized void add(Input input) {
    require(input.kind() != Input.Kind.STREAM, NO_PIPES);
    if (input.startsFile()) {
      files++;
      findings.fileOfSize(input.size());
    }
    for (BlockSampler sampler : samplers) {
      sampler.add(input);
    }
  }

  /** How much of the sample has been read. Any thread may ask. */
  public Progress progress() {
    return new Progress(Progress.Phase.READING, doneBytes.get(), totalBytes);
  }

  /** Whether all of the sample was read when {@link #samples} was asked for. */
  public synchronized boolean isWhole() {
    return whole;
  }

  /** Reads the samples, once all inputs have been added. */
  public void read(Budget budget) throws IOException {
    prepare();
    try {
      for (BlockSampler sampler : samplers) {
        readInRounds(sampler, budget);
      }
    } finally {
      sources.values().forEach(OpenInput::close);
    }
  }

  private synchronized void prepare() {
    long total = 0;
    for (BlockSampler sampler : samplers) {
      for (SampledBlock sampled : sampler.sample()) {
        total += sampled.bytes();
        sources.computeIfAbsent(
            sampled.input(),
            input -> new OpenInput(new Input.Range(input, 0, input.size()), findings, stopped));
      }
    }
    totalBytes = total;
  }

  /**
   * What has been read so far, even if a read hangs. Counts in the findings all that it stands for.
   */
  public synchronized List<CutSample> samples() {
    List<CutSample> samples = new ArrayList<>();
    whole = true;
    for (BlockSampler sampler : samplers) {
      List<SampledBlock> read = tried.getOrDefault(sampler, List.of());
      whole &= read.size() == sampler.sample().size();
      samples.add(readable(sampler, read));
    }
    for (OpenInput source : sources.values()) {
      boolean lost = source.state() == OpenInput.State.FAILED;
      findings.count(
          isUnopenable(source) && source.input.startsFile() ? -1 : 0,
          0,
          lost ? source.input.size() : 0);
    }
    findings.count(files, samples.get(0).allBytes(), 0);
    return samples;
  }

  private static boolean isUnopenable(OpenInput source) {
    return source.state() != OpenInput.State.READABLE;
  }

  /**
   * Each round is as large as all before it, and goes through its inputs from front to back, which
   * spares a disk's heads. Half a round is no random sample, so a stop keeps only the whole ones.
   */
  private void readInRounds(BlockSampler sampler, Budget budget) throws IOException {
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
          return;
        }
        done = end;
        synchronized (this) {
          tried.put(sampler, sample.subList(0, done));
        }
      }
    }
  }

  private OpenInput source(SampledBlock sampled) {
    return Objects.requireNonNull(sources.get(sampled.input()));
  }

  /** Leaves what is known to be unreadable out of the sample, and out of what it stands for. */
  private CutSample readable(BlockSampler sampler, List<SampledBlock> read) {
    long count = sampler.allBlocks;
    long bytes = sampler.allBytes;
    for (Map.Entry<Input, OpenInput> source : sources.entrySet()) {
      if (isUnopenable(source.getValue())) {
        count -= sampler.blocksOf(source.getKey());
        bytes -= source.getKey().size();
      }
    }
    List<Observation> observations = new ArrayList<>();
    for (SampledBlock sampled : read) {
      Block block = blocks.get(sampled);
      if (block != null) {
        observations.add(new Observation(sampled.bytes(), block));
      } else if (!isUnopenable(source(sampled))) {
        count--;
        bytes -= sampled.bytes();
      }
    }
    return new CutSample(count, bytes, observations);
  }
}
