package dev.dedupscan.internal.core.index;

import java.io.IOException;
import java.util.List;

/** Merges cursors over one shard with a loser tree, and adds up entries with the same key. */
public final class MergeCursor extends EntryCursor {
  /** The shard fixes a fingerprint's first 8 bits, which leaves room for this above all keys. */
  private static final long EXHAUSTED = 1L << 56;

  private final EntryCursor[] inputs;
  private final long[] keys;
  private final int[] losers;
  private int winner = -1;

  private MergeCursor(List<? extends EntryCursor> inputs, int codecs) {
    super(codecs);
    this.inputs = inputs.toArray(new EntryCursor[0]);
    this.keys = new long[this.inputs.length];
    this.losers = new int[this.inputs.length];
  }

  /** The merge of any number of cursors. Closing it closes them. */
  public static EntryCursor of(List<? extends EntryCursor> inputs, int codecs) {
    return inputs.size() == 1 ? inputs.get(0) : new MergeCursor(inputs, codecs);
  }

  @Override
  public boolean next() throws IOException {
    if (winner < 0) {
      if (inputs.length == 0) {
        return false;
      }
      winner = play(1);
    }
    if (keys[winner] == EXHAUSTED) {
      return false;
    }
    long key = keys[winner];
    takeEntryAndSizes(inputs[winner]);
    replay();
    while (keys[winner] == key && compareKeys(inputs[winner]) == 0) {
      count += inputs[winner].count;
      keepSmaller(sizes, inputs[winner].sizes);
      replay();
    }
    return true;
  }

  /** Plays the first round below a node, and returns its winner. */
  private int play(int node) throws IOException {
    if (node >= inputs.length) {
      advance(node - inputs.length);
      return node - inputs.length;
    }
    int left = play(2 * node);
    int right = play(2 * node + 1);
    boolean leftWins = keys[left] == keys[right] ? winsTie(left, right) : keys[left] < keys[right];
    losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }

  private void replay() throws IOException {
    int leader = winner;
    long key = advance(leader);
    for (int node = (leader + inputs.length) >>> 1; node > 0; node >>>= 1) {
      int rival = losers[node];
      long difference = keys[rival] - key;
      // Each match is a coin toss, so a mask is cheaper than a branch.
      long rivalWins = difference == 0 && winsTie(rival, leader) ? -1 : difference >> 63;
      int swap = (rival ^ leader) & (int) rivalWins;
      losers[node] = rival ^ swap;
      leader ^= swap;
      key += difference & rivalWins;
    }
    winner = leader;
  }

  private long advance(int input) throws IOException {
    EntryCursor cursor = inputs[input];
    keys[input] = cursor.next() ? cursor.high & (EXHAUSTED - 1) : EXHAUSTED;
    return keys[input];
  }

  private boolean winsTie(int one, int other) {
    return inputs[one].compareKeys(inputs[other]) < 0;
  }

  @Override
  public void close() throws IOException {
    for (EntryCursor input : inputs) {
      input.close();
    }
  }
}
