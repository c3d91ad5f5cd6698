package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One buffer and the pieces in it: a chunk of a large input, or many small files. */
final class Batch {
  static final int MAX_RANGES = 256;

  private final int capacity;
  private final List<BufferedRange> ranges = new ArrayList<>();
  private @Nullable ByteBuffer buffer;
  private int count;
  private int used;

  Batch(int capacity) {
    this.capacity = capacity;
  }

  /** Made on first use, since a small scan needs few batches. */
  ByteBuffer buffer() {
    if (buffer == null) {
      buffer =
          ByteBuffer.allocateDirect(capacity + SystemFiles.ALIGNMENT)
              .alignedSlice(SystemFiles.ALIGNMENT);
    }
    return buffer.clear();
  }

  int count() {
    return count;
  }

  BufferedRange range(int index) {
    return ranges.get(index);
  }

  boolean hasRoom(long bytes) {
    return count < MAX_RANGES && used + bytes <= capacity;
  }

  BufferedRange add(long start, long ownedEnd, long end, boolean allHole) {
    if (count == ranges.size()) {
      ranges.add(new BufferedRange());
    }
    BufferedRange range = ranges.get(count++);
    range.start = start;
    range.ownedEnd = ownedEnd;
    range.end = end;
    range.allHole = allHole;
    range.opensFile = start == 0;
    range.at = used;
    range.source = null;
    range.holes.clear();
    range.unreadable.clear();
    used += allHole ? 0 : (int) Sizes.roundUp(end - start, SystemFiles.ALIGNMENT);
    return range;
  }

  void clear() {
    count = 0;
    used = 0;
  }
}
