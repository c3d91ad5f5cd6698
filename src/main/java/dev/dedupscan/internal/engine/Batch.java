package dev.dedupscan.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** One buffer and the ranges in it: one of a large input, or many small files. */
final class Batch {
  static final int MAX_RANGES = 256;

  private final int capacity;
  private final List<Range> ranges = new ArrayList<>();
  private @Nullable ByteBuffer buffer;

  /** The workers' view of the buffer, since a hung read may yet move the other's position. */
  private @Nullable ByteBuffer view;

  /** How many of its ranges have been read. The dispatcher's lock guards it. */
  int rangesRead;

  /** Whether a reader hangs in it. It is then never used again. */
  private boolean abandoned;

  private int count;
  private int used;

  Batch(int capacity) {
    this.capacity = capacity;
  }

  /** Made on first use, since a small scan needs few batches. */
  ByteBuffer buffer() {
    if (buffer == null) {
      buffer = SystemFiles.alignedBuffer(capacity);
      view = buffer.duplicate();
    }
    return buffer.clear();
  }

  void copyTo(byte[] data, Range range) {
    Objects.requireNonNull(view).get(range.at, data, range.at, (int) (range.end - range.start));
  }

  /** Drops the ranges that have not been read. */
  void abandon() {
    abandoned = true;
    count = rangesRead;
  }

  int count() {
    return count;
  }

  Range range(int index) {
    return ranges.get(index);
  }

  boolean hasRoom(long bytes) {
    return count < MAX_RANGES && used + bytes <= capacity;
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
    range.holes.clear();
    range.unreadable.clear();
    used += kind == Kind.BYTES ? (int) Sizes.roundUp(end - start, SystemFiles.ALIGNMENT) : 0;
    return range;
  }

  void clear() {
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

    int volume;
    boolean alias;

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

    /** All its blocks, as not counted. */
    ReadProgress.Missed missed(boolean failed) {
      return new ReadProgress.Missed(input(), ownedStart, ownedEnd, cut, failed, opensFile);
    }

    Input input() {
      return Objects.requireNonNull(queued).source.input;
    }
  }

  /**
   * Passes a fixed set of batches from those who fill them to the workers, and back. Thread-safe.
   */
  static final class Pool {
    private final Batch endMarker = new Batch(0);

    /** Used as a stack, so that a small scan reuses a few batches and never allocates the rest. */
    private final BlockingDeque<Batch> empty = new LinkedBlockingDeque<>();

    private final BlockingQueue<Batch> full = new LinkedBlockingQueue<>();

    Pool(int batches, int bufferBytes) {
      for (int i = 0; i < batches; i++) {
        empty.add(new Batch(bufferBytes));
      }
    }

    Batch takeEmpty() {
      return Uninterruptibles.takeUninterruptibly(empty);
    }

    void putEmpty(Batch batch) {
      if (!batch.abandoned) {
        batch.clear();
        empty.push(batch);
      }
    }

    /** Returns null once the pool has ended. */
    @Nullable Batch takeFull() {
      Batch batch = Uninterruptibles.takeUninterruptibly(full);
      if (batch.equals(endMarker)) {
        end();
        return null;
      }
      return batch;
    }

    void putFull(Batch batch) {
      full.add(batch);
    }

    void end() {
      full.add(endMarker);
    }
  }
}
