package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.util.SplitMix;
import java.io.IOException;

/**
 * Draws a sample of positions from an exact scan's index. Each reference climbs from level to level
 * with chance one half, as it would have while scanning. The draws depend on the seed and the
 * fingerprint alone, so every reading gives the same entries.
 */
final class LevelCursor extends EntryCursor.Filter {
  /** Up to here each reference tosses its own coin. Beyond, the normal law is as good. */
  private static final int MOST_TOSSES = 4096;

  private final long seed;
  private long state;
  private long draws;
  private int nextLevel;

  /** The references of the current block that have reached {@link #nextLevel}. */
  private long climbing;

  LevelCursor(EntryCursor source, long seed) {
    super(source);

    this.seed = seed;
  }

  @Override
  public boolean next() throws IOException {
    count = 0;
    while (count == 0) {
      if (climbing == 0 && !nextBlock()) {
        return false;
      }
      level = nextLevel++;
      long higher = level == Long.SIZE ? 0 : half(climbing);
      count = climbing - higher;
      climbing = higher;
    }
    return true;
  }

  private boolean nextBlock() throws IOException {
    do {
      if (!source.next()) {
        return false;
      }
    } while (source.high == BlockKind.EMPTY_HIGH);
    takeEntryAndSizes(source);
    state = SplitMix.of(SplitMix.of(seed, high), low);
    draws = 0;
    nextLevel = 0;
    climbing = source.count;
    return true;
  }

  /** The heads among so many tosses. */
  private long half(long tosses) {
    if (tosses > MOST_TOSSES) {
      double normal =
          StrictMath.sqrt(-2 * StrictMath.log(uniform())) * StrictMath.cos(2 * Math.PI * uniform());
      return Math.round((tosses + normal * Math.sqrt((double) tosses)) / 2);
    }
    long heads = 0;
    for (long left = tosses; left > 0; left -= Long.SIZE) {
      heads += Long.bitCount(SplitMix.of(state, draws++) >>> Math.max(0, Long.SIZE - left));
    }
    return heads;
  }

  private double uniform() {
    return Sampling.uniform(SplitMix.of(state, draws++));
  }
}
