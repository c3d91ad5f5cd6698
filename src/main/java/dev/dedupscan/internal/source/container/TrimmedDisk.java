package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A disk as it would be after a trim: its free space is holes, and is never read. */
final class TrimmedDisk extends Content.Forwarding {
  private final FreeSpaceFinder space;

  TrimmedDisk(Content disk, FreeSpaceFinder space) {
    super(disk);
    this.space = space;
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    if (position >= size()) {
      return -1;
    }
    FreeSpaceFinder.Span span = spanAt(position);
    if (span.freeIn == null) {
      return readAtMost(into, position, span.end - position);
    }
    int start = into.position();
    int length = (int) Math.min(into.remaining(), span.end - position);
    Zeros.fill(into.position(start + length), start, length);
    return length;
  }

  @Override
  public long nextData(long position) throws IOException {
    long data = super.nextData(position);
    while (data < size()) {
      FreeSpaceFinder.Span span = spanAt(data);
      if (span.freeIn == null) {
        break;
      }
      data = super.nextData(span.end);
    }
    return data;
  }

  @Override
  public long nextHole(long position) throws IOException {
    if (position >= size()) {
      return size();
    }
    FreeSpaceFinder.Span span = spanAt(position);
    return span.freeIn != null ? position : Math.min(span.end, super.nextHole(position));
  }

  private FreeSpaceFinder.Span spanAt(long position) {
    FreeSpaceFinder.Span span = new FreeSpaceFinder.Span();
    space.find(position, span);
    return span;
  }
}
