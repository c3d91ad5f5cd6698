package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.RunReader;
import dev.dedupscan.internal.core.index.RunWriter;
import dev.dedupscan.internal.core.index.SortedRun;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/**
 * The records of the shuffle. The key is the number of a run, by stream and then shard. The value
 * is some of its entries as a run of their own, followed by their number and checksum.
 */
final class ShuffleRecords {
  /** The key of a task's {@link TaskSummary}. */
  static final int SUMMARY = -1;

  /**
   * A key from this one up has {@link TaskSums}. Like that of a run, it names a shard, which
   * spreads them over the reducers.
   */
  static final int FILE_SUMS = 1 << 30;

  /** About 230 KiB with one codec. */
  static final int MAX_ENTRIES = 16_384;

  private static final int TRAILER_BYTES = 2 * Integer.BYTES;

  private ShuffleRecords() {}

  /** Packs a cursor's next entries, or returns null if it has none. */
  static @Nullable Packed pack(EntryCursor entries, RunBuffers buffers) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    WritableByteChannel channel = Channels.newChannel(out);
    SortedRun run =
        RunWriter.write(new Head(entries), (bytes, position) -> channel.write(bytes), 0, buffers);
    out.write(
        ByteBuffer.allocate(TRAILER_BYTES)
            .putInt((int) run.entries())
            .putInt(run.checksum())
            .array());
    return run.entries() == 0 ? null : new Packed(out, run.entries() < MAX_ENTRIES);
  }

  /** A batch, and whether its cursor has ended. */
  record Packed(ByteArrayOutputStream bytes, boolean last) {}

  static EntryCursor open(byte[] batch, EntryShape shape, RunBuffers buffers) {
    int length = batch.length - TRAILER_BYTES;
    ByteBuffer trailer = ByteBuffer.wrap(batch, length, TRAILER_BYTES);
    SortedRun run = new SortedRun(0, length, trailer.getInt(), trailer.getInt());
    RunReader.Source source =
        (into, position) -> {
          int count = into.remaining();
          into.put(batch, (int) position, count);
          return count;
        };
    return new RunReader("a shuffled batch", source, run, shape, buffers);
  }

  /** At most a batch of another cursor's entries. */
  private static final class Head extends EntryCursor.Filter {
    private int left = MAX_ENTRIES;

    Head(EntryCursor entries) {
      super(entries);
    }

    @Override
    public boolean next() throws IOException {
      if (left == 0 || !source.next()) {
        return false;
      }
      left--;
      takeEntryAndSizes(source);
      return true;
    }

    @Override
    public void close() {}
  }
}
