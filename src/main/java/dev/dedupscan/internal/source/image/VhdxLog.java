package dev.dedupscan.internal.source.image;

import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.RangeMap;
import com.google.common.collect.TreeRangeMap;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The changes to a VHDX that its log holds, and that may not have reached their places. The log is
 * a ring of numbered entries. The newest one names the oldest that still counts. Immutable.
 */
final class VhdxLog {
  private static final int SECTOR = 4096;
  private static final int LENGTH_LIMIT = 16 * Sizes.MIB;
  private static final int HEADER_BYTES = 64;
  private static final int DESCRIPTOR_BYTES = 32;

  /** The new bytes of each changed range: one sector, or none for zeros. */
  private final RangeMap<Long, byte[]> changes = TreeRangeMap.create();

  private final long leastFileSize;

  /** Returns null if there is nothing to apply. */
  static @Nullable VhdxLog read(ImageFile part, OpenFiles files, ByteBuffer header)
      throws IOException {
    if (Layer.guidAt(header, 48).isEmpty()) {
      return null;
    }
    int length = header.getInt(68);
    part.check(
        header.getChar(64) == 0 && length > 0 && length <= LENGTH_LIMIT && length % SECTOR == 0,
        "its log has an unknown version, or is longer than the limit of 16 MiB");
    ByteBuffer ring =
        files.structure(part, header.getLong(72), length, "the log").order(ByteOrder.LITTLE_ENDIAN);
    Map<Integer, ByteBuffer> entries = validEntries(part, ring, header.slice(48, 16));
    if (entries.isEmpty()) {
      return null;
    }
    List<ByteBuffer> active = activeSequence(part, entries, length);
    ByteBuffer newest = active.get(active.size() - 1);
    files.require(part, 0, newest.getLong(48), "some of its data");
    VhdxLog log = new VhdxLog(Layer.checkedSize(part, newest.getLong(56), 1));
    for (ByteBuffer entry : active) {
      log.apply(part, entry);
    }
    return log;
  }

  private VhdxLog(long leastFileSize) {
    this.leastFileSize = leastFileSize;
  }

  /** The entries of this use of the log that were written whole, by their offsets. */
  private static Map<Integer, ByteBuffer> validEntries(
      ImageFile part, ByteBuffer ring, ByteBuffer guid) throws ImageException {
    Map<Integer, ByteBuffer> entries = new HashMap<>();
    long examined = 0;
    for (int at = 0; at < ring.limit(); at += SECTOR) {
      int length = ring.getInt(at + 8);
      if (HeaderFields.has(ring, at, "loge")
          && ring.slice(at + 32, 16).equals(guid)
          && length > 0
          && length <= ring.limit()
          && length % SECTOR == 0) {
        examined += length;
        part.check(examined <= 2L * ring.limit(), "the entries of its log overlap");
        int first = Math.min(length, ring.limit() - at);
        ByteBuffer entry = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
        entry.put(0, ring, at, first).put(first, ring, 0, length - first);
        if (entry.getInt(4) == Structures.crcWithout(new CRC32C(), entry, 4)) {
          entries.put(at, entry);
        }
      }
    }
    return entries;
  }

  /** The newest run of entries that is unbroken from its tail to its head. */
  private static List<ByteBuffer> activeSequence(
      ImageFile part, Map<Integer, ByteBuffer> entries, int ringBytes) throws ImageException {
    List<ByteBuffer> heads = new ArrayList<>(entries.values());
    heads.sort(Comparator.comparingLong((ByteBuffer entry) -> entry.getLong(16)).reversed());
    for (ByteBuffer head : heads) {
      List<ByteBuffer> sequence = new ArrayList<>();
      int at = head.getInt(12);
      for (ByteBuffer entry = entries.get(at);
          entry != null
              && (sequence.isEmpty()
                  || entry.getLong(16) == sequence.get(0).getLong(16) + sequence.size());
          entry = entries.get(at)) {
        sequence.add(entry);
        if (entry.getLong(16) == head.getLong(16)) {
          return sequence;
        }
        at = (at + entry.limit()) % ringBytes;
      }
    }
    throw part.damaged("its log has no unbroken sequence of entries");
  }

  private void apply(ImageFile part, ByteBuffer entry) throws ImageException {
    long end = HEADER_BYTES + DESCRIPTOR_BYTES * Structures.unsignedInt(entry, 24);
    part.check(end <= entry.limit(), "a log entry is invalid");
    int data = (int) Sizes.roundUp(end, SECTOR);
    for (int at = HEADER_BYTES; at < end; at += DESCRIPTOR_BYTES) {
      long offset = Layer.checkedSize(part, entry.getLong(at + 16), 1);
      part.check(entry.getLong(at + 24) == entry.getLong(16), "a log entry is invalid");
      if (HeaderFields.has(entry, at, "zero")) {
        changes.put(
            Range.closedOpen(offset, offset + Layer.checkedSize(part, entry.getLong(at + 8), 1)),
            new byte[0]);
        continue;
      }
      part.check(
          HeaderFields.has(entry, at, "desc")
              && data < entry.limit()
              && HeaderFields.has(entry, data, "data")
              && offset % SECTOR == 0,
          "a log entry is invalid");
      // A logged sector gives up its first 8 and last 4 bytes for checks, and its descriptor keeps
      // those.
      byte[] sector = HeaderFields.bytes(entry, data, SECTOR);
      entry.get(at + 8, sector, 0, 8).get(at + 4, sector, SECTOR - 4, 4);
      changes.put(Range.closedOpen(offset, offset + SECTOR), sector);
      data += SECTOR;
    }
  }

  /** The file as it would be after a replay. Nothing is written. */
  Content appliedTo(Content file) {
    return new Replayed(file);
  }

  private final class Replayed extends Content.Forwarding {
    Replayed(Content file) {
      super(file);
    }

    @Override
    public long size() {
      return Math.max(super.size(), leastFileSize);
    }

    /** The first changed offset from this one on, or the size. */
    private long nextChange(long position) {
      Range<Long> next =
          Iterables.getFirst(
              changes.subRangeMap(Range.atLeast(position)).asMapOfRanges().keySet(), null);
      return next == null ? size() : Math.min(size(), next.lowerEndpoint());
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      if (position >= size()) {
        return -1;
      }
      Map.Entry<Range<Long>, byte[]> change = changes.getEntry(position);
      long end = change == null ? nextChange(position) : change.getKey().upperEndpoint();
      if (change == null && position < super.size()) {
        return readAtMost(into, position, end - position);
      }
      int start = into.position();
      int length = (int) Math.min(into.remaining(), end - position);
      if (change == null || change.getValue().length == 0) {
        Zeros.fill(into.position(start + length), start, length);
      } else {
        into.put(change.getValue(), (int) (position % SECTOR), length);
      }
      return length;
    }

    @Override
    public long nextData(long position) throws IOException {
      long data = super.nextData(position);
      return Math.min(data < super.size() ? data : size(), nextChange(position));
    }

    @Override
    public long nextHole(long position) throws IOException {
      Map.Entry<Range<Long>, byte[]> change = changes.getEntry(position);
      return change != null
          ? Math.min(size(), change.getKey().upperEndpoint())
          : Math.max(position, super.nextHole(position));
    }
  }
}
