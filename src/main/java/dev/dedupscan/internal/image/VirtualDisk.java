package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * The guest's view through a stack of layers. Thread-safe.
 *
 * <p>A hole is what no layer holds, what a layer marks as zero, or a hole in a file that holds
 * guest data. Damage is never a hole: it passes for data, so that reading it fails and is counted.
 */
final class VirtualDisk implements Content {

  private final List<Layer> layers;
  private final long size;
  private final OpenFiles files;
  private final TableCache tables;
  private final RangeCache stretches = new RangeCache();
  private final Deque<Cursor> idle = new ArrayDeque<>();

  /** What one read needs for itself. */
  private record Cursor(MappedRange span, MappedRange next, ClusterDecompressor unpacker) {}

  VirtualDisk(List<Layer> layers, FileAccess access) {
    this.layers = layers;
    size = layers.get(0).size();
    files = new OpenFiles(access);
    tables = new TableCache(files);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    if (position >= size) {
      return -1;
    }
    long limit = Math.min(size, position + into.remaining());
    int before = into.position();
    Cursor cursor = borrow();
    try {
      MappedRange span = cursor.span;
      locate(position, limit, span);
      int length = (int) (span.end - position);
      switch (span.kind) {
        case ABSENT, ZERO -> Zeros.fill(into.position(before + length), before, length);
        case STORED -> readStored(into, position, limit, cursor);
        case DEFLATE, ZSTD, GRAIN -> cursor.unpacker.copy(span, into, length);
      }
      return into.position() - before;
    } finally {
      giveBack(cursor);
    }
  }

  private void readStored(ByteBuffer into, long position, long limit, Cursor cursor)
      throws IOException {
    MappedRange span = cursor.span;
    while (span.end < limit && continues(span, position, limit, cursor.next)) {
      span.end = cursor.next.end;
    }
    int start = into.position();
    int room = into.limit();
    try {
      files.readUpTo(span.part(), into.limit(start + (int) (span.end - position)), span.offset);
    } catch (IOException e) {
      into.position(start);
      throw e;
    } finally {
      into.limit(room);
    }
    if (into.position() == start) {
      throw OpenFiles.pastEnd(span.part(), "some of its data");
    }
  }

  /** Whether the run after {@code span} follows it in the same file too. */
  @SuppressWarnings("ReferenceEquality") // A chain holds each part as one object.
  private boolean continues(MappedRange span, long position, long limit, MappedRange next) {
    try {
      locate(span.end, limit, next);
    } catch (IOException leftToTheNextRead) {
      return false;
    }
    return next.kind == MappedRange.Kind.STORED
        && next.part() == span.part()
        && next.offset == span.offset + span.end - position;
  }

  /** As {@link Layer#locate}, for the topmost layer that has a say. The run ends by the limit. */
  void locate(long position, long limit, MappedRange span) throws IOException {
    long end = limit;
    for (int depth = 0; depth < layers.size(); depth++) {
      Layer layer = layers.get(depth);
      if (position >= layer.size()) {
        span.empty(true, end);
        return;
      }
      end = Math.min(end, layer.size());
      try {
        layer.locate(position, end, tables, span);
      } finally {
        end = Math.min(end, span.end);
        span.end = end;
      }
      if (span.kind != MappedRange.Kind.ABSENT) {
        return;
      }
    }
  }

  @Override
  public long nextData(long position) {
    return seek(position, true);
  }

  @Override
  public long nextHole(long position) {
    return seek(position, false);
  }

  private long seek(long from, boolean data) {
    RangeCache.Stretch known = stretches.at(from);
    if (known != null) {
      return known.data() == data ? from : known.end();
    }
    MappedRange span = new MappedRange();
    long position = from;
    while (position < size && isData(position, span) != data) {
      position = span.end;
    }
    if (position > from) {
      stretches.add(from, position, !data);
    }
    return Math.min(position, size);
  }

  /** Classifies a position, and leaves in the span's end how far the answer holds. */
  private boolean isData(long position, MappedRange span) {
    try {
      locate(position, size, span);
      if (span.kind != MappedRange.Kind.STORED) {
        return span.kind != MappedRange.Kind.ABSENT && span.kind != MappedRange.Kind.ZERO;
      }
      RangeCache.Stretch inFile = files.stretchAt(span.part(), span.offset);
      span.end = position + Math.min(span.end - position, inFile.end() - span.offset);
      return inFile.data();
    } catch (IOException leftToTheRead) {
      return true;
    }
  }

  @Override
  public boolean changed() throws IOException {
    return files.changed();
  }

  private synchronized Cursor borrow() {
    Cursor cursor = idle.pollLast();
    return cursor != null
        ? cursor
        : new Cursor(new MappedRange(), new MappedRange(), new ClusterDecompressor(files));
  }

  private synchronized void giveBack(Cursor cursor) {
    idle.addLast(cursor);
  }

  @Override
  public synchronized void close() throws IOException {
    while (!idle.isEmpty()) {
      idle.removeLast().unpacker.close();
    }
    files.close();
  }
}
