package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.BufferPool;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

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
  private final RangeCache ranges = new RangeCache();

  /**
   * For each layer, the last range that it was found to lack. A long chain would otherwise read all
   * its tables for every range.
   */
  private final AtomicReferenceArray<RangeCache.@Nullable Range> absent;

  private final BufferPool<Cursor> cursors;
  private volatile boolean compressed;

  /** What one read needs for itself. */
  private record Cursor(MappedRange range, MappedRange next, ClusterDecompressor decompressor) {}

  VirtualDisk(List<Layer> layers, FileAccess access) {
    this(layers, access, Integer.MAX_VALUE);
  }

  /** At most {@code readers} of the threads that use it are in a read of its files at once. */
  VirtualDisk(List<Layer> layers, FileAccess access, int readers) {
    this.layers = layers;
    size = layers.get(0).size();
    files = new OpenFiles(access, readers);
    tables = new TableCache(files);
    absent = new AtomicReferenceArray<>(layers.size());
    cursors =
        new BufferPool<>(
            () -> new Cursor(new MappedRange(), new MappedRange(), new ClusterDecompressor(files)));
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
    Cursor cursor = cursors.take();
    try {
      MappedRange range = cursor.range;
      locate(position, limit, range);
      int length = (int) (range.end - position);
      switch (range.kind) {
        case ABSENT, ZERO -> Zeros.fill(into.position(before + length), before, length);
        case STORED -> readStored(into, position, limit, cursor);
        case DEFLATE, ZSTD, GRAIN -> {
          compressed = true;
          cursor.decompressor.copy(range, into, length);
        }
      }
      return into.position() - before;
    } finally {
      cursors.give(cursor);
    }
  }

  private void readStored(ByteBuffer into, long position, long limit, Cursor cursor)
      throws IOException {
    MappedRange range = cursor.range;
    while (range.end < limit && continues(range, position, limit, cursor.next)) {
      range.end = cursor.next.end;
    }
    int start = into.position();
    int room = into.limit();
    try {
      files.readUpTo(range.part(), into.limit(start + (int) (range.end - position)), range.offset);
    } catch (IOException e) {
      into.position(start);
      throw e;
    } finally {
      into.limit(room);
    }
    if (into.position() == start) {
      throw OpenFiles.pastEnd(range.part(), "some of its data");
    }
  }

  /** Whether the range after {@code range} follows it in the same file too. */
  @SuppressWarnings("ReferenceEquality") // A chain holds each part as one object.
  private boolean continues(MappedRange range, long position, long limit, MappedRange next) {
    try {
      locate(range.end, limit, next);
    } catch (IOException leftToTheNextRead) {
      return false;
    }
    return next.kind == MappedRange.Kind.STORED
        && next.part() == range.part()
        && next.offset == range.offset + range.end - position;
  }

  /**
   * As {@link Layer#locate}, for the topmost layer that holds the position. The range ends by the
   * limit.
   */
  void locate(long position, long limit, MappedRange range) throws IOException {
    long end = limit;
    for (int depth = 0; depth < layers.size(); depth++) {
      Layer layer = layers.get(depth);
      if (position >= layer.size()) {
        range.empty(true, end);
        return;
      }
      end = Math.min(end, layer.size());
      RangeCache.Range known = absent.get(depth);
      if (known != null && known.start() <= position && position < known.end()) {
        end = Math.min(end, known.end());
        range.empty(false, end);
        continue;
      }
      try {
        // The range that an upper layer lacks is wanted whole, since it will serve later calls too.
        boolean upper = depth < layers.size() - 1;
        layer.locate(position, upper ? layer.size() : end, tables, range);
        if (upper && range.kind == MappedRange.Kind.ABSENT) {
          absent.set(depth, new RangeCache.Range(position, range.end, false));
        }
      } finally {
        end = Math.min(end, range.end);
        range.end = end;
      }
      if (range.kind != MappedRange.Kind.ABSENT) {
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
    RangeCache.Range known = ranges.at(from);
    if (known != null) {
      return known.data() == data ? from : known.end();
    }
    MappedRange range = new MappedRange();
    long position = from;
    while (position < size && isData(position, range) != data) {
      position = range.end;
    }
    if (position > from) {
      ranges.add(from, position, !data);
    }
    return Math.min(position, size);
  }

  /** Classifies a position, and leaves in the range's end how far the answer holds. */
  private boolean isData(long position, MappedRange range) {
    try {
      locate(position, size, range);
      if (range.kind != MappedRange.Kind.STORED) {
        return range.kind != MappedRange.Kind.ABSENT && range.kind != MappedRange.Kind.ZERO;
      }
      RangeCache.Range inFile = files.rangeAt(range.part(), range.offset);
      range.end = position + Math.min(range.end - position, inFile.end() - range.offset);
      return inFile.data();
    } catch (IOException leftToTheRead) {
      return true;
    }
  }

  @Override
  public boolean isCompressed() {
    return compressed;
  }

  @Override
  public boolean changed() throws IOException {
    return files.changed();
  }

  @Override
  public void close() throws IOException {
    cursors.drain(cursor -> cursor.decompressor.close());
    files.close();
  }
}
