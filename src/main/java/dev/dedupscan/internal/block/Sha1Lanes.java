package dev.dedupscan.internal.block;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * SHA-1 of several blocks at once, one in each vector lane. A step feeds every lane its next 64
 * bytes. A lane whose block has ended takes the next in the list, so lengths need not agree. It
 * needs at least four lanes.
 */
final class Sha1Lanes implements Fingerprinter {
  private static final int LANES = Sha1Rounds.LANES;
  private static final int STEP_BYTES = 64;
  private static final int LENGTH_AT = STEP_BYTES - Long.BYTES;
  private static final int IDLE = -1;
  private static final int[] INITIAL = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private final int[] state = new int[Sha1Rounds.STATE_ROWS * LANES];
  private final int[] schedule = new int[Sha1Rounds.SCHEDULE_ROWS * LANES];
  private final byte[] padded = new byte[STEP_BYTES];

  // For each lane: its block, where its next step starts, and the bytes from there to the block's
  // end. The last is negative once only padding is left.
  private final int[] indexes = new int[LANES];
  private final int[] positions = new int[LANES];
  private final int[] remaining = new int[LANES];

  @Override
  public void hash(byte[] data, BlockList blocks) {
    Arrays.fill(indexes, IDLE);
    int next = 0;
    int finished = 0;
    while (finished < blocks.count) {
      next = fillIdleLanes(blocks, next);
      feedWholeSteps(data);
      feedPaddedStep(data, blocks);
      finished += collect(blocks);
    }
  }

  /** Returns the first block that is still waiting. */
  private int fillIdleLanes(BlockList blocks, int first) {
    int next = first;
    for (int lane = 0; lane < LANES && next < blocks.count; lane++) {
      if (indexes[lane] == IDLE) {
        positions[lane] = blocks.offsets[next];
        remaining[lane] = blocks.lengths[next];
        indexes[lane] = next++;
        for (int row = 0; row < Sha1Rounds.STATE_ROWS; row++) {
          state[row * LANES + lane] = INITIAL[row % INITIAL.length];
        }
      }
    }
    return next;
  }

  /** Steps for as long as every busy lane has a whole 64 bytes of data. */
  private void feedWholeSteps(byte[] data) {
    int least = Integer.MAX_VALUE;
    for (int lane = 0; lane < LANES; lane++) {
      if (indexes[lane] == IDLE) {
        // An idle lane must read something too, so it reads offset 0 and its result is dropped.
        positions[lane] = 0;
      } else {
        least = Math.min(least, remaining[lane]);
      }
    }
    int fed = 0;
    for (; fed <= least - STEP_BYTES; fed += STEP_BYTES) {
      for (int lane = 0; lane < LANES; lane += 4) {
        loadFour(data, fed, lane);
      }
      Sha1Rounds.compress(state, schedule);
    }
    for (int lane = 0; lane < LANES; lane++) {
      positions[lane] += fed;
      remaining[lane] -= fed;
    }
  }

  // Four stores in a row to one cache line take half the time of four to different lines. That is
  // as fast as a transpose by vector shuffles or blends, and far quicker to compile.
  private void loadFour(byte[] data, int fed, int lane) {
    int[] words = schedule;
    int first = positions[lane] + fed;
    int second = positions[lane + 1] + fed;
    int third = positions[lane + 2] + fed;
    int fourth = positions[lane + 3] + fed;
    for (int row = 0; row < STEP_BYTES / Integer.BYTES; row++) {
      words[row * LANES + lane] = (int) WORD.get(data, first + row * Integer.BYTES);
      words[row * LANES + lane + 1] = (int) WORD.get(data, second + row * Integer.BYTES);
      words[row * LANES + lane + 2] = (int) WORD.get(data, third + row * Integer.BYTES);
      words[row * LANES + lane + 3] = (int) WORD.get(data, fourth + row * Integer.BYTES);
    }
  }

  /** One step in which some lanes need padding. */
  private void feedPaddedStep(byte[] data, BlockList blocks) {
    for (int lane = 0; lane < LANES; lane++) {
      if (indexes[lane] != IDLE) {
        if (remaining[lane] >= STEP_BYTES) {
          loadOne(data, positions[lane], lane);
        } else {
          pad(data, positions[lane], remaining[lane], blocks.lengths[indexes[lane]]);
          loadOne(padded, 0, lane);
        }
        positions[lane] += STEP_BYTES;
        remaining[lane] -= STEP_BYTES;
      }
    }
    Sha1Rounds.compress(state, schedule);
  }

  private void loadOne(byte[] source, int from, int lane) {
    for (int row = 0; row < STEP_BYTES / Integer.BYTES; row++) {
      schedule[row * LANES + lane] = (int) WORD.get(source, from + row * Integer.BYTES);
    }
  }

  private void pad(byte[] data, int from, int left, int length) {
    Arrays.fill(padded, (byte) 0);
    if (left >= 0) {
      System.arraycopy(data, from, padded, 0, left);
      padded[left] = (byte) 0x80;
    }
    if (left < LENGTH_AT) {
      long bits = (long) length * Byte.SIZE;
      WORD.set(padded, LENGTH_AT, (int) (bits >>> Integer.SIZE));
      WORD.set(padded, LENGTH_AT + Integer.BYTES, (int) bits);
    }
  }

  /** Writes out the fingerprints of the blocks that have ended, and returns how many. */
  private int collect(BlockList blocks) {
    int ended = 0;
    for (int lane = 0; lane < LANES; lane++) {
      int index = indexes[lane];
      if (index != IDLE && remaining[lane] + STEP_BYTES < LENGTH_AT) {
        blocks.highs[index] =
            (long) state[lane] << Integer.SIZE | Integer.toUnsignedLong(state[LANES + lane]);
        blocks.lows[index] = state[2 * LANES + lane];
        indexes[lane] = IDLE;
        ended++;
      }
    }
    return ended;
  }
}
