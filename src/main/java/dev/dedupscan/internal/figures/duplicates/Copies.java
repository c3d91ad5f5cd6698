package dev.dedupscan.internal.figures.duplicates;

import com.google.common.math.LongMath;
import com.google.common.primitives.ImmutableIntArray;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.scratch.Sorter;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Sorts files or folders by content on disk, and gives those with the same content as groups. */
final class Copies implements Closeable {
  // A record is the content, the identity, the row, whether that is a member, and the extents.
  private static final int CONTENT_BYTES = 3 * Long.BYTES;
  private static final int IDENTITY_END = CONTENT_BYTES + Long.BYTES;
  private static final int RECORD_BYTES = IDENTITY_END + Integer.BYTES + 1 + Long.BYTES;

  /** The rows that prove to be an earlier one seen again, as by two scans or through two mounts. */
  final BitSet seenAgain = new BitSet();

  private final Sorter records;

  /**
   * What a file or folder holds.
   *
   * @param identity is the same for two views of one file
   * @param extents as in {@link FileRow#extents}
   */
  record Content(long digestHigh, long digestLow, long bytes, long identity, long extents) {}

  /**
   * Two or more rows with the same content.
   *
   * @param keep the first in the catalogue that is no member of an archive. The first copy of a
   *     folder then holds the first copy of all that is in it.
   * @param stored how many of them take space of their own
   */
  record Group(
      long bytes, ImmutableIntArray rows, int keep, ImmutableIntArray reflinked, int stored) {
    long savedBytes() {
      return LongMath.saturatedMultiply(bytes, stored - 1L);
    }
  }

  Copies(ScratchSpace scratch, long heapBytes) {
    records = new Sorter(scratch, heapBytes);
  }

  void add(int row, boolean member, Content content) throws IOException {
    records.add(
        ByteBuffer.allocate(RECORD_BYTES)
            .putLong(content.digestHigh)
            .putLong(content.digestLow)
            .putLong(content.bytes)
            .putLong(content.identity)
            .putInt(row)
            .put((byte) (member ? 1 : 0))
            .putLong(content.extents)
            .array());
  }

  void forEach(Consumer<Group> groups) throws IOException {
    Gathering gathering = new Gathering(groups);
    records.forEach(gathering::add);
    gathering.end();
  }

  private final class Gathering {
    private final Consumer<Group> groups;
    private byte[] last = new byte[RECORD_BYTES];
    private int[] rows = new int[2];
    private long[] extents = new long[2];
    private int count;

    /** The least of the rows, each with whether it is a member above it. */
    private long keep = Long.MAX_VALUE;

    Gathering(Consumer<Group> groups) {
      this.groups = groups;
    }

    void add(byte[] record) {
      ByteBuffer fields = ByteBuffer.wrap(record).position(IDENTITY_END);
      int row = fields.getInt();
      if (Arrays.equals(record, 0, IDENTITY_END, last, 0, IDENTITY_END)) {
        seenAgain.set(row);
        return;
      }
      if (!Arrays.equals(record, 0, CONTENT_BYTES, last, 0, CONTENT_BYTES)) {
        end();
      }
      last = record;
      rows = Ints.ensureCapacity(rows, count + 1, count);
      extents = Longs.ensureCapacity(extents, count + 1, count);
      keep = Math.min(keep, (long) fields.get() << Integer.SIZE | row);
      extents[count] = fields.getLong();
      rows[count++] = row;
    }

    void end() {
      if (count > 1) {
        groups.accept(group());
      }
      count = 0;
      keep = Long.MAX_VALUE;
    }

    private Group group() {
      long[] sorted =
          Arrays.stream(extents, 0, count).filter(places -> places != 0).sorted().toArray();
      long[] repeats =
          IntStream.range(1, sorted.length)
              .filter(at -> sorted[at] == sorted[at - 1])
              .mapToLong(at -> sorted[at])
              .toArray();
      IntStream reflinked =
          IntStream.range(0, repeats.length == 0 ? 0 : count)
              .filter(at -> Arrays.binarySearch(repeats, extents[at]) >= 0)
              .map(at -> rows[at]);
      return new Group(
          ByteBuffer.wrap(last).getLong(2 * Long.BYTES),
          ImmutableIntArray.copyOf(Arrays.copyOf(rows, count)),
          (int) keep,
          ImmutableIntArray.copyOf(reflinked),
          count - repeats.length);
    }
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
