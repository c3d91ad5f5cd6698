package dev.dedupscan.internal.store.catalog;

import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.scratch.Sorter;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.store.checkpoint.RowLog;
import dev.dedupscan.internal.store.format.RowFindings;
import dev.dedupscan.report.InputSummary;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Gathers the rows of a scan. Files are numbered in the order in which they are read, and {@link
 * RowOrder} renumbers them by path at the end. With a checkpoint, all that is learned of the files
 * that are read goes to a log too, from which a later run goes on. Thread-safe.
 */
public final class CatalogBuilder implements Cataloguer, Closeable {
  /** About the most heap that it takes. */
  public static final long HEAP_BYTES = 64L * Sizes.MIB;

  // The kinds of record in the log. Each begins with its kind and the number of a row.
  private static final byte ROW = 0;
  private static final byte COUNT = 1;
  private static final byte FINDINGS = 2;
  private static final byte FATE = 3;

  final Sorter rows;
  final FileSums sums;

  /** The files that have several names. */
  final KeyTable aliased;

  /** For the files that are reflinked, a hash of their extents. */
  final KeyTable extents;

  /** How many rows have been numbered. */
  int numbered;

  boolean anyAlias;

  /** The rows that may be asked for again, by their keys. */
  private final KeyTable numbers;

  private final @Nullable RowLog log;
  private final @Nullable Baseline baseline;
  private final Set<Long> shareFacts = new ConcurrentSkipListSet<>();

  public CatalogBuilder(ScratchSpace scratch, @Nullable RowLog log, @Nullable Baseline baseline)
      throws IOException {
    this.log = log;
    this.baseline = baseline;
    rows = new Sorter(scratch, HEAP_BYTES / 3);
    sums = new FileSums(scratch);
    aliased = new KeyTable(scratch);
    extents = new KeyTable(scratch);
    numbers = new KeyTable(scratch);
    if (log != null) {
      log.replay(record -> replay(ByteBuffer.wrap(record)));
    }
  }

  private void replay(ByteBuffer record) throws IOException {
    byte kind = record.get();
    int number = record.getInt();
    switch (kind) {
      case ROW -> {
        long key = record.getLong();
        byte[] bytes = restOf(record);
        RowRecord row = RowRecord.decode(bytes);
        enter(row, bytes);
        if (row.role() == RowRecord.Role.READ) {
          numbers.put(key, 0, number);
          sums.await(number, row.row());
        }
      }
      case COUNT -> sums.count(number, record.getLong(), record.getLong(), record.getLong());
      case FINDINGS -> sums.note(number, restOf(record));
      default -> sums.setFate(number, record.getLong());
    }
  }

  private static byte[] restOf(ByteBuffer record) {
    byte[] rest = new byte[record.remaining()];
    record.get(rest);
    return rest;
  }

  private void log(byte kind, int number, byte[] rest, long... values) throws IOException {
    if (log != null) {
      ByteBuffer record =
          ByteBuffer.allocate(1 + Integer.BYTES + values.length * Long.BYTES + rest.length)
              .put(kind)
              .putInt(number);
      for (long value : values) {
        record.putLong(value);
      }
      log.add(record.put(rest).array());
    }
  }

  @Override
  public boolean keepsRows() {
    return true;
  }

  /** The number of a row that has been added to be read and may repeat, or -1. */
  public synchronized int find(Found found) throws IOException {
    return (int) numbers.get(found.key(), 0);
  }

  /** An alias is not read, so it gets a number under which nothing is kept. */
  @Override
  public synchronized int add(Found found, boolean mayRepeat) throws IOException {
    int known = find(found);
    if (known >= 0) {
      sums.foundAgain(known, found.row());
      return known;
    }
    RowRecord row =
        new RowRecord(
            found.row(),
            found.alias() ? RowRecord.Role.ALIAS : RowRecord.Role.READ,
            found.alias() ? Catalog.LIMIT : numbered,
            found.device(),
            found.file());
    byte[] bytes = row.encode();
    enter(row, bytes);
    log(ROW, row.number(), bytes, found.key());
    if (mayRepeat && !found.alias()) {
      numbers.put(found.key(), 0, row.number());
    }
    return row.number();
  }

  synchronized void enter(RowRecord row, byte[] bytes) throws IOException {
    if (row.role() == RowRecord.Role.READ) {
      Catalog.checkRows(++numbered);
    } else if (row.role() == RowRecord.Role.ALIAS) {
      anyAlias = true;
      aliased.put(row.device(), row.file(), 0);
    }
    rows.add(bytes);
  }

  @Override
  public void list(FileRow row) throws IOException {
    rows.add(new RowRecord(row, RowRecord.Role.LISTED, 0, 0, 0).encode());
  }

  @Override
  public synchronized void count(int volume, long bytes, long digestHigh, long digestLow)
      throws IOException {
    if (bytes != 0) {
      sums.count(volume, bytes, digestHigh, digestLow);
      if (log != null) {
        log(COUNT, volume, new byte[0], bytes, digestHigh, digestLow);
      }
    }
  }

  @Override
  public void note(int volume, Consumer<Findings> found) {
    Findings own = new Findings();
    found.accept(own);
    try {
      note(volume, own);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized void note(int volume, Findings found) throws IOException {
    if (volume < numbered) {
      byte[] json = RowFindings.write(found);
      sums.note(volume, json);
      log(FINDINGS, volume, json);
    }
  }

  @Override
  public synchronized void opened(int volume, Findings found) throws IOException {
    InputSummary input = found.summary();
    boolean whole = input.errorCount() + input.changedCount() == 0;
    if (volume < numbered) {
      long fate = whole ? FileSums.OPENED : FileSums.OPENED_IN_PART;
      sums.setFate(volume, fate);
      log(FATE, volume, new byte[0], fate);
    }
    if (whole) {
      note(volume, found);
    }
  }

  @Override
  public synchronized void changed(int volume) {
    try {
      if (volume < numbered) {
        sums.doubt(volume);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves out a row whose entries have been subtracted. */
  public synchronized void drop(int volume) throws IOException {
    if (volume < numbered) {
      sums.setFate(volume, FileSums.DROPPED);
    }
  }

  @Override
  public synchronized void reflinked(long device, long file, long places) throws IOException {
    extents.put(device, file, places >>> 1 | 1);
  }

  @Override
  public boolean knowsAsPlain(FileRow row) throws IOException {
    return baseline != null && baseline.holds(row);
  }

  @Override
  public boolean knowsOfShare(long fact) {
    return baseline != null && baseline.knowsOfShare(fact);
  }

  @Override
  public void learnOfShare(long fact) {
    shareFacts.add(fact);
  }

  public List<Long> shareFacts() {
    return List.copyOf(shareFacts);
  }

  @Override
  public synchronized void close() throws IOException {
    try (sums;
        aliased;
        extents;
        numbers) {
      rows.close();
    }
  }
}
