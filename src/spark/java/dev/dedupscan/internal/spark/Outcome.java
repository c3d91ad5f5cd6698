package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.analysis.Folds;
import dev.dedupscan.internal.index.Run;
import java.io.IOException;
import java.io.Serializable;
import java.util.Map;

/**
 * What some reducers have found.
 *
 * @param account an {@link Account} as JSON
 * @param runs for a saved scan, their merged runs by number
 */
record Outcome(Folds folds, String account, Map<Integer, Run> runs) implements Serializable {
  static byte[] sum(byte[] one, byte[] other) throws IOException, ClassNotFoundException {
    Outcome sum = Wire.unpack(one, Outcome.class);
    Outcome more = Wire.unpack(other, Outcome.class);
    sum.folds.merge(more.folds);
    sum.runs.putAll(more.runs);
    return Wire.pack(new Outcome(sum.folds, Account.sum(sum.account, more.account), sum.runs));
  }
}
