package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.input.View;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.storage.Storage;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One buffer and the ranges in it: one of a large input, or many small files. */
final class Batch {

  private static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

  private final int capacity;
  private final List<Range> ranges = new ArrayList<>();
  private @Nullable ByteBuffer buffer;

  /** The workers' view of the buffer, since a hung read may yet move the other's position. */
  private @Nullable ByteBuffer view;

  /** The inputs whose last range has been listed, which its reader is to release. */
  final List<QueuedInput> finished = new ArrayList<>();

  /** The device that it is being read from. Null if its bytes were pushed. */
  @Nullable DeviceQueue device;

  private int rangesRead;

  /** Whether a stop has taken it from a reader that hangs. It is then never used again. */
  private boolean abandoned;

  private int count;
  private int used;

  Batch(int capacity) {
    this.capacity = capacity;
  }

  /** Made on first use, since a small scan needs few batches. */
  ByteBuffer buffer() {
    if (buffer == null) {
      buffer = Storage.alignedBuffer(capacity);
      view = buffer.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    }
    return buffer.clear();
  }

  ByteBuffer data() {
    return view == null ? NO_BYTES : view;
  }

  /** Notes that its next range has been read. Returns false if that comes too late. */
  synchronized boolean rangeRead() {
    rangesRead += abandoned ? 0 : 1;
    return !abandoned;
  }

  synchronized int rangesRead() {
    return rangesRead;
  }

  /** Drops the ranges that have not been read, and returns them. */
  synchronized List<Range> abandon() {
    List<Range> unread = List.copyOf(ranges.subList(rangesRead, count));
    abandoned = true;
    return unread;
  }

  /** The ranges that are to be counted. */
  int count() {
    return abandoned ? rangesRead : count;
  }

  /** The ranges that were listed, each of which keeps its input open. */
  int listed() {
    return count;
  }

  Range range(int index) {
    return ranges.get(index);
  }

  /** Only its first range can follow one of another batch. See {@link ChunkSequence}. */
  void awaitAdmission() {
    ChunkSequence sequence = count == 0 ? null : ranges.get(0).sequence;
    if (sequence != null) {
      sequence.awaitAdmission(ranges.get(0).ticket);
    }
  }

  /** Says that it has a core. */
  void admit() {
    for (int i = 0; i < count(); i++) {
      ChunkSequence sequence = ranges.get(i).sequence;
      if (sequence != null) {
        sequence.admit(ranges.get(i).ticket);
      }
    }
  }

  /** Says that it will never be counted. */
  void abort() {
    for (int i = 0; i < count; i++) {
      ChunkSequence sequence = ranges.get(i).sequence;
      if (sequence != null) {
        sequence.abort();
      }
    }
  }

  boolean hasRoom(long bytes) {
    return count < RangeLayout.RANGES_PER_BATCH && used + bytes <= capacity;
  }

  Range add(long start, long ownedEnd, long end, Kind kind) {
    if (count == ranges.size()) {
      ranges.add(new Range());
    }
    Range range = ranges.get(count++);
    range.start = start;
    range.ownedEnd = ownedEnd;
    range.end = end;
    range.kind = kind;
    range.ownedStart = start;
    range.cut = Input.Gap.ALL_CUTS;
    range.opensFile = start == 0;
    range.at = used;
    range.queued = null;
    range.found = null;
    range.leadIn = false;
    range.counted = 0;
    range.digestHigh = 0;
    range.digestLow = 0;
    range.inputSize = Long.MAX_VALUE;
    range.sequence = null;
    range.holes.clear();
    range.unreadable.clear();
    used += kind == Kind.BYTES ? (int) Sizes.roundUp(end - start, RangeLayout.ALIGNMENT) : 0;
    return range;
  }

  synchronized void clear() {
    finished.clear();
    device = null;
    count = 0;
    used = 0;
    rangesRead = 0;
  }

  /**
   * What a range holds. Only the first kind has bytes in the buffer, so the others may be of any
   * length.
   */
  enum Kind {
    BYTES,
    HOLE,
    /** It cannot be read, or was stepped over. */
    LOST,
    /** It is left for the next run. */
    UNREAD
  }

  /** One range of one input, within a batch. Offsets are the input's, except {@link #at}. */
  static final class Range {
    /** Zero-filled in the buffer. */
    final RangeSet holes = new RangeSet();

    final RangeSet unreadable = new RangeSet();

    /** Null if the bytes were pushed rather than read. */
    @Nullable QueuedInput queued;

    /** What its bytes add to the findings once they are counted. */
    @Nullable Consumer<Findings> found;

    int volume;
    boolean alias;
    View view = View.ALL;

    /** Seeds the sample of positions. */
    long pathHash;

    /** The only cut that it has blocks of, or {@link Input.Gap#ALL_CUTS}. */
    int cut;

    /** Where its bytes start, which is aligned for direct I/O. */
    long start;

    /** The range owns the blocks that start from here to {@link #ownedEnd}. */
    long ownedStart;

    long ownedEnd;

    /** Where its bytes end: with its last block, or with the input. */
    long end;

    /** Where {@link #start} lies in the batch's buffer. */
    int at;

    Kind kind = Kind.BYTES;

    /** Whether its input is to be counted as a file. */
    boolean opensFile;

    /** {@code Long.MAX_VALUE} in a stream that goes on. */
    long inputSize;

    /** Null if it has no chunked cut. */
    @Nullable ChunkSequence sequence;

    int ticket;

    /** Whether it is read only to find where a chunk starts, and owns no block. */
    boolean leadIn;

    /** The bytes that all cuts together have counted in it. */
    long counted;

    /** What its blocks add to the digest of its file, in a scan with a catalogue. */
    long digestHigh;

    long digestLow;

    void belongTo(Input input) {
      volume = input.volume();
      alias = input.alias();
      view = input.view();
      pathHash = input.pathHash();
    }

    void join(@Nullable ChunkSequence chunks) {
      sequence = chunks;
      ticket = chunks == null ? 0 : chunks.issue();
    }

    /** Whether the input ends in it, which may be sooner than was expected. */
    boolean endsInput() {
      return ownedEnd >= inputSize || end < ownedEnd;
    }

    /** Where an offset of the input lies in the batch's buffer. */
    int indexOf(long offset) {
      return at + (int) (offset - start);
    }

    /** All its blocks, as not counted. */
    ReadProgress.Missed missed(boolean failed) {
      return new ReadProgress.Missed(input(), ownedStart, ownedEnd, cut, failed, opensFile);
    }

    Input input() {
      return Objects.requireNonNull(queued).source.input;
    }
  }
}
