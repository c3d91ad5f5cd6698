package dev.dedupscan.internal.run.spot;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.estimate.SpotCheckEstimator.Observation;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.run.spot.BlockSampler.SampledBlock;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Has the engine read some sampled blocks of one cut. Each is given to it as a range in a volume of
 * its own, so the index then says what that block holds.
 */
final class SampleRound {

  private static final int SECTOR = Chunking.AtHoles.SECTOR;

  /**
   * Blocks are drawn on a fixed grid, so a cut that ends at holes starts and ends with each of
   * them.
   */
  private static final ReadProgress ON_THE_GRID =
      new ReadProgress() {
        @Override
        public ChunkStart chunkStart(Input input, int cut, long offset) {
          return new ChunkStart(offset, true);
        }
      };

  private final Recording recording;
  private final List<SampledBlock> round;
  private final List<List<Block>> found = new ArrayList<>();

  private final long[] zeroSectorBytes;

  /** Whether some block was split by a hole. */
  boolean metHoles;

  SampleRound(Cut cut, List<SampledBlock> round) {
    // Boundaries by content cannot be found from a sample, which then serves only to count empty
    // space.
    Cut onGrid =
        cut.chunking() instanceof Chunking.ByContent
            ? new Cut(cut.blockSize(), Tail.KEEP, cut.codecs())
            : new Cut(cut.blockSize(), cut.tail(), cut.codecs(), cut.chunking(), false);
    recording = new Recording(List.of(onGrid), Digest.XXH3, Sampling.EXACT, true);
    this.round = round;
    zeroSectorBytes = new long[round.size()];
    round.forEach(sampled -> found.add(new ArrayList<>()));
  }

  /**
   * Throws {@link InterruptedIOException} after a stop. Each block's input is opened by {@code
   * openers}.
   */
  void read(
      Function<SampledBlock, Input.Opener> openers,
      Budget budget,
      SpillArea spillArea,
      BooleanSupplier stopped)
      throws IOException {
    RunStore store = budget.newRunStore(recording.shapes(), spillArea, FileOpener.REAL);
    try (SpillingIndex index = new SpillingIndex(store, budget.indexBytes());
        Engine engine =
            new Engine(recording, budget, index, new Findings(), ON_THE_GRID, Cataloguer.NONE, 0)) {
      for (int number = 0; number < round.size(); number++) {
        SampledBlock sampled = round.get(number);
        Input input =
            new Input(
                sampled.input().name(),
                0,
                sampled.input().info(),
                number,
                false,
                openers.apply(sampled));
        engine.add(new Input.Range(input, sampled.offset(), sampled.offset() + sampled.bytes()));
      }
      engine.finish(() -> Failures.throwIfStopped(stopped.getAsBoolean()));
      for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
        try (EntryCursor entries = index.open(0, shard)) {
          collect(new BlockReader(entries, recording.blockStream(0)));
        }
      }
    }
  }

  private void collect(BlockReader blocks) throws IOException {
    while (blocks.next()) {
      Block block = blocks.block;
      for (int at = 0; at < block.volumeCount && blocks.tally() == Tally.ZERO_SECTORS; at++) {
        zeroSectorBytes[block.volumes[at]] = block.volumeReferences[at];
      }
      for (int at = 0; at < block.volumeCount && blocks.tally() == null; at++) {
        Block own = new Block(block.sizes.length).copy(block, null);
        own.references = block.volumeReferences[at];
        own.volumeCount = 0;
        found.get(block.volumes[at]).add(own);
      }
    }
  }

  /** What the sampled block with this number holds, or null if it could not be read. */
  @Nullable Observation observation(int number) {
    Block block = block(number);
    return block == null
        ? null
        : new Observation(round.get(number).bytes(), (int) zeroSectorBytes[number], block);
  }

  private @Nullable Block block(int number) {
    List<Block> parts = found.get(number);
    if (parts.isEmpty() || recording.cuts().get(0).isFixed()) {
      return parts.isEmpty() ? null : parts.get(0);
    }
    return parts.size() == 1 && parts.get(0).kind != BlockKind.HOLE
        ? parts.get(0)
        : join(parts, round.get(number).bytes());
  }

  /** Makes one block of the stretches of data between holes, each of which takes whole sectors. */
  private Block join(List<Block> parts, int bytes) {
    Block sum = new Block(parts.get(0).sizes.length);
    sum.kind = BlockKind.HOLE;
    sum.length = bytes;
    if (parts.stream().allMatch(part -> part.kind == BlockKind.HOLE)) {
      return sum;
    }
    metHoles = true;
    sum.kind =
        parts.stream().anyMatch(part -> part.kind == BlockKind.DATA)
            ? BlockKind.DATA
            : BlockKind.ZERO;
    for (Block part : parts) {
      if (part.kind == BlockKind.HOLE) {
        sum.length -= (int) part.references;
      }
      for (int codec = 0; codec < sum.sizes.length && part.kind != BlockKind.HOLE; codec++) {
        long stored = part.remainder ? SECTOR : Sizes.roundUp(part.storedSize(codec), SECTOR);
        sum.sizes[codec] += (int) (part.references * stored);
      }
    }
    sum.remainder = sum.length <= SECTOR;
    return sum;
  }
}
