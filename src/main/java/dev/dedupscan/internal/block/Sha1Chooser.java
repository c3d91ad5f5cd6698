package dev.dedupscan.internal.block;

import org.jspecify.annotations.Nullable;

/**
 * Gives each batch to the JDK's SHA-1 or to vector lanes, whichever has been measured to be faster.
 *
 * <p>Vector code costs about half a second of CPU time to load and compile, and crawls until then.
 * So a short scan never touches it. In a longer one the JDK's digest goes on with the real work,
 * while the lanes run small trials between batches. These get the code compiled, and show when it
 * is. Trials grow rarer as the scan goes on, so they cost little where the lanes never win.
 *
 * <p>Costs are nanoseconds for one of SHA-1's 64-byte steps. Each is the least ever seen, which
 * pauses and busy cores cannot spoil.
 */
final class Sha1Chooser implements Fingerprinter {
  /** What the choice needs to know of the JVM and the processor. */
  interface Machine {
    long nanoTime();

    /** How many blocks a vector holds, or 0 if there are none to use. The first call is slow. */
    int lanes();

    Fingerprinter newLanes();
  }

  private static final int STEPS_PER_MIB = 1 << 14;
  private static final int FEWEST_BLOCKS = 8;

  // Both must pass before the first trial. Size alone would start too soon with a fast digest, and
  // time alone would while the digest is still interpreted.
  private static final long WARM_UP_STEPS = 32L * STEPS_PER_MIB;
  private static final long WARM_UP_NANOS = 150_000_000;

  /** 1 GB/s. A digest this fast uses SHA instructions, which fewer than 16 lanes do not beat. */
  private static final double HARDWARE_COST = 64;

  /** Trials run from the nearest cache and real batches do not, so a narrow win is no win. */
  private static final double MARGIN = 1.2;

  private static final int TRIAL_BLOCK_BYTES = 1000;

  /** Long enough for a processor to wake its wide vector units. */
  private static final long TRIAL_NANOS = 200_000;

  private final Fingerprinter single;
  private final Machine machine;
  private @Nullable Fingerprinter lanes;
  private int width;
  private double singleCost = Double.POSITIVE_INFINITY;
  private double laneCost = Double.POSITIVE_INFINITY;
  private long stepsSeen;
  private long firstTrialAt;
  private long nextTrialAt = WARM_UP_STEPS;

  Sha1Chooser(Fingerprinter single, Machine machine) {
    this.single = single;
    this.machine = machine;
  }

  @Override
  public void hash(byte[] data, BlockList blocks) {
    if (blocks.count < FEWEST_BLOCKS) {
      single.hash(data, blocks);
      return;
    }
    long steps = 0;
    int longest = 0;
    for (int i = 0; i < blocks.count; i++) {
      steps += stepsOf(blocks.lengths[i]);
      longest = Math.max(longest, blocks.lengths[i]);
    }
    if (lanes != null && withIdleLanes(steps, longest) * laneCost * MARGIN < steps * singleCost) {
      lanes.hash(data, blocks);
    } else {
      singleCost = Math.min(singleCost, (double) time(single, data, blocks) / steps);
    }
    stepsSeen += steps;
    if (stepsSeen >= nextTrialAt) {
      if (lanes != null) {
        runTrial(lanes);
      } else if (stepsSeen * singleCost >= WARM_UP_NANOS) {
        startTrials();
      }
    }
  }

  /** A block's steps, with the marker byte and the length that SHA-1 appends. */
  private static int stepsOf(int length) {
    return (length + Long.BYTES) / 64 + 1;
  }

  /** Estimates the steps that the lanes would be charged for: idle lanes cost as much as busy. */
  private long withIdleLanes(long steps, int longest) {
    long round = (long) width * stepsOf(longest);
    return (steps + round - 1) / round * round;
  }

  private void startTrials() {
    nextTrialAt = Long.MAX_VALUE;
    try {
      width = machine.lanes();
      if (width >= (singleCost < HARDWARE_COST ? 16 : 8)) {
        firstTrialAt = stepsSeen;
        Fingerprinter candidate = machine.newLanes();
        runTrial(candidate);
        lanes = candidate;
      }
    } catch (LinkageError e) {
      // An incubating API may change in any release. The JDK's digest gives the same results.
      lanes = null;
    }
  }

  private void runTrial(Fingerprinter candidate) {
    byte[] data = new byte[TRIAL_BLOCK_BYTES];
    BlockList blocks = new BlockList(width);
    for (int lane = 0; lane < width; lane++) {
      blocks.add(0, data.length);
    }
    long spent = 0;
    while (spent < TRIAL_NANOS) {
      long nanos = time(candidate, data, blocks);
      laneCost = Math.min(laneCost, (double) nanos / (width * stepsOf(data.length)));
      spent += nanos;
    }
    nextTrialAt = stepsSeen + Math.max(STEPS_PER_MIB, (stepsSeen - firstTrialAt) / 32);
  }

  /** If the clock is too coarse to see the work, returns a time so long that it is ignored. */
  private long time(Fingerprinter fingerprinter, byte[] data, BlockList blocks) {
    long start = machine.nanoTime();
    fingerprinter.hash(data, blocks);
    long nanos = machine.nanoTime() - start;
    return nanos > 0 ? nanos : Integer.MAX_VALUE;
  }
}
