package dev.dedupscan.internal.store.saved;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.report.Report;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.stream.Stream;

/**
 * Checks, as a saved scan's last shard ends, that its entries add up to its tallies and those to
 * its header. Checksums cannot show that the program which wrote a file left entries out.
 * Thread-safe.
 */
final class TotalsCheck {
  // The sums of one stream. Those of the tallies follow, by number.
  private static final int DATA_BLOCKS = 0;
  private static final int STORED_BYTES = 1;
  private static final int EMPTY_BYTES = 2;
  private static final int TALLIES = 3;
  private static final int SUMS = TALLIES + Tally.values().length;

  private final Path path;
  private final ScanSummary summary;

  @GuardedBy("this")
  private final long[][] totals;

  @GuardedBy("this")
  private final BitSet[] finished;

  TotalsCheck(Path path, ScanSummary summary) {
    this.path = path;
    this.summary = summary;
    totals = new long[summary.recording().cuts().size()][SUMS];
    finished = Stream.generate(BitSet::new).limit(totals.length).toArray(BitSet[]::new);
  }

  /** Room for the sums of one pass over one shard. */
  static long[] newSums() {
    return new long[SUMS];
  }

  void add(long[] sums, EntryCursor entry) throws DamagedFileException {
    Tally tally = Tally.of(entry.high, entry.low);
    if (tally != null) {
      increase(sums, TALLIES + tally.number, entry.count);
    } else if (entry.high == BlockKind.EMPTY_HIGH) {
      increase(sums, EMPTY_BYTES, entry.count * entry.length);
    } else {
      increase(sums, DATA_BLOCKS, entry.count);
      increase(sums, STORED_BYTES, entry.count * entry.length);
    }
  }

  /** A shard may be read more than once. Only the first reading is added. */
  synchronized void endShard(int cut, int shard, long[] sums) throws DamagedFileException {
    if (finished[cut].get(shard)) {
      return;
    }
    finished[cut].set(shard);
    for (int sum = 0; sum < SUMS; sum++) {
      increase(totals[cut], sum, sums[sum]);
    }
    if (finished[cut].cardinality() == EntryShape.SHARDS) {
      check(summary.recording().cuts().get(cut).tail(), totals[cut]);
    }
  }

  @GuardedBy("this")
  private void check(Tail tail, long[] sums) throws DamagedFileException {
    long dataBytes = sums[TALLIES + Tally.DATA_BYTES.number];
    if (summary.recording().sampling().index() == 1) {
      require(sums[DATA_BLOCKS] == sums[TALLIES + Tally.DATA_BLOCKS.number]);
      require(
          tail == Tail.KEEP ? sums[STORED_BYTES] == dataBytes : sums[STORED_BYTES] >= dataBytes);
    }
    // Around a stop or a fault each cut covers different bytes, and the header has one figure. In
    // a merge, that may be the figure of a cut which was left out.
    boolean whole =
        summary.status() == Report.Status.COMPLETE && summary.input().changedCount() == 0;
    if (totals.length == 1 && (whole || summary.scans().size() == 1)) {
      long emptyBytes = sums[EMPTY_BYTES] - sums[TALLIES + Tally.EMPTY_PADDING.number];
      require(dataBytes + emptyBytes == summary.bytesIn(summary.recording().cuts().get(0)));
    }
  }

  private void increase(long[] sums, int sum, long amount) throws DamagedFileException {
    sums[sum] += amount;
    require(sums[sum] >= 0);
  }

  private void require(boolean balanced) throws DamagedFileException {
    if (!balanced) {
      throw new DamagedFileException(path.toString(), "its entries do not add up to its totals");
    }
  }
}
