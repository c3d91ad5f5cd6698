package dev.dedupscan.internal.store.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.scratch.ScratchMemory;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.scratch.Spool;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.store.format.RowFindings;
import java.io.Closeable;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** What the readers learn of each numbered row of a catalogue, in fixed memory. Not thread-safe. */
final class FileSums implements Closeable {
  // The longs of one row.
  private static final int COUNTED = 0;
  private static final int DIGEST_HIGH = 1;
  private static final int DIGEST_LOW = 2;
  private static final int LAST_FINDINGS = 3;
  private static final int FATE = 4;
  private static final int AWAITED = 5;
  private static final int LONGS = 6;

  // What has become of a row, besides being read as it is.
  static final long OPENED = 1;
  static final long OPENED_IN_PART = 2;
  static final long DROPPED = 3;

  private final ScratchMemory sums;

  /** Each record is the position of the row's one before, plus one, and then findings as JSON. */
  private final Spool findings;

  FileSums(ScratchSpace scratch) {
    sums = new ScratchMemory(scratch, 4 * Sizes.MIB);
    findings = new Spool(scratch, Sizes.MIB);
  }

  private long get(int row, int field) throws IOException {
    return sums.getLong(((long) row * LONGS + field) * Long.BYTES);
  }

  private void set(int row, int field, long value) throws IOException {
    sums.putLong(((long) row * LONGS + field) * Long.BYTES, value);
  }

  void count(int row, long bytes, long digestHigh, long digestLow) throws IOException {
    set(row, COUNTED, get(row, COUNTED) + bytes);
    set(row, DIGEST_HIGH, get(row, DIGEST_HIGH) + digestHigh);
    set(row, DIGEST_LOW, get(row, DIGEST_LOW) + digestLow);
  }

  void note(int row, byte[] json) throws IOException {
    set(
        row,
        LAST_FINDINGS,
        1 + findings.add(Bytes.concat(Longs.toByteArray(get(row, LAST_FINDINGS)), json)));
  }

  void setFate(int row, long fate) throws IOException {
    set(row, FATE, fate);
  }

  /** Takes a row of an earlier run, which is in doubt until this run finds its file unchanged. */
  void await(int number, FileRow row) throws IOException {
    set(number, AWAITED, stateOf(row));
  }

  void foundAgain(int number, FileRow row) throws IOException {
    if (get(number, AWAITED) == stateOf(row)) {
      set(number, AWAITED, 0);
    }
  }

  private static long stateOf(FileRow row) {
    return SplitMix.of(SplitMix.of(row.size, row.modifiedNanos), row.changedNanos) | 1;
  }

  /** No state is even, so the doubt stays. */
  void doubt(int row) throws IOException {
    set(row, AWAITED, 2);
  }

  boolean isInDoubt(int row) throws IOException {
    return get(row, AWAITED) != 0;
  }

  boolean isDropped(int row) throws IOException {
    return get(row, FATE) == DROPPED;
  }

  /**
   * Fills in a row that was read. It is whole if each of its cuts has counted all its bytes.
   *
   * @param disks those of the whole scan by their ids, which have the deleted data too
   */
  void complete(int number, FileRow row, int cuts, Map<Long, FoundDisk> disks) throws IOException {
    long fate = get(number, FATE);
    long counted = get(number, COUNTED);
    row.digestHigh = get(number, DIGEST_HIGH);
    row.digestLow = get(number, DIGEST_LOW);
    row.whole = fate == OPENED || fate == 0 && counted % cuts == 0 && counted / cuts == row.size;
    if (fate != 0) {
      row.kind = FileRow.Kind.ARCHIVE;
      row.comparable = false;
    }
    if (row.size < 0 || row.size == Long.MAX_VALUE) {
      // The size of a stream is known only at its end.
      row.size = counted / cuts;
      row.allocated = row.size;
    }
    if (get(number, LAST_FINDINGS) != 0) {
      row.findings = RowFindings.write(findingsOf(number, disks));
    }
  }

  private Findings findingsOf(int row, Map<Long, FoundDisk> disks) throws IOException {
    Set<String> distinct = new TreeSet<>();
    for (long link = get(row, LAST_FINDINGS); link != 0; ) {
      byte[] record = Objects.requireNonNull(findings.readerAt(link - 1).next());
      distinct.add(new String(record, Long.BYTES, record.length - Long.BYTES, UTF_8));
      link = Longs.fromByteArray(record);
    }
    Findings all = new Findings();
    for (String json : distinct) {
      all.add(RowFindings.read(json));
    }
    for (FoundDisk disk : all.disks()) {
      all.forgetDisk(disk.id());
      all.disk(disks.getOrDefault(disk.id(), disk));
    }
    return all;
  }

  @Override
  public void close() throws IOException {
    try (findings) {
      sums.close();
    }
  }
}
