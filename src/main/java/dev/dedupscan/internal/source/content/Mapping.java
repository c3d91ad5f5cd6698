package dev.dedupscan.internal.source.content;

import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.input.Content;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;

/**
 * Where the bytes of something <i>inner</i>, such as a partition or a logical volume, lie in the
 * <i>outer</i> content that holds it. Immutable.
 */
public final class Mapping {
  /** The stripes of each segment, by the inner offset at which it starts. */
  private final NavigableMap<Long, List<Stripe>> segments = new TreeMap<>();

  private final long size;

  /**
   * Consecutive inner bytes, which are dealt out in chunks to outer ranges of equal length.
   *
   * @param starts where each of those ranges starts
   */
  public record Segment(long length, long chunk, List<Long> starts) {
    public static Segment linear(long start, long length) {
      return new Segment(length, length, List.of(start));
    }
  }

  /** One outer range, which holds every {@code count}th chunk of its segment. */
  public record Stripe(long start, long end, long segmentStart, long chunk, int index, int count) {
    public long toInner(long outer) {
      long offset = outer - start;
      return segmentStart + (offset / chunk * count + index) * chunk + offset % chunk;
    }

    /** Where its first byte from this inner offset on lies, or its end if it has none. */
    public long toOuter(long inner) {
      long offset = Longs.constrainToRange(inner - segmentStart, 0, (end - start) * count);
      long row = chunk * count;
      return start
          + offset / row * chunk
          + Longs.constrainToRange(offset % row - index * chunk, 0, chunk);
    }
  }

  public Mapping(List<Segment> inOrder) {
    long offset = 0;
    for (Segment segment : inOrder) {
      int count = segment.starts.size();
      List<Stripe> stripes = new ArrayList<>();
      for (long start : segment.starts) {
        stripes.add(
            new Stripe(
                start,
                start + segment.length / count,
                offset,
                segment.chunk,
                stripes.size(),
                count));
      }
      if (segment.length > 0) {
        segments.put(offset, stripes);
      }
      offset += segment.length;
    }
    size = offset;
  }

  public static Mapping linear(long start, long length) {
    return new Mapping(List.of(Segment.linear(start, length)));
  }

  public long size() {
    return size;
  }

  public List<Stripe> stripes() {
    return segments.values().stream().flatMap(List::stream).toList();
  }

  /** The inner bytes. Closing them closes {@code outer}. */
  public Content view(Content outer) {
    return new View(outer);
  }

  private final class View extends Content.Forwarding {
    View(Content outer) {
      super(outer);
    }

    @Override
    public long size() {
      return size;
    }

    private List<Stripe> segmentAt(long position) {
      return Objects.requireNonNull(segments.floorEntry(position)).getValue();
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      if (position >= size) {
        return -1;
      }
      List<Stripe> stripes = segmentAt(position);
      long offset = position - stripes.get(0).segmentStart;
      long chunk = stripes.get(0).chunk;
      Stripe stripe = stripes.get((int) (offset / chunk % stripes.size()));
      return readAtMost(into, stripe.toOuter(position), chunk - offset % chunk);
    }

    @Override
    public long nextData(long position) throws IOException {
      long at = position;
      while (at < size) {
        long found = seekInSegment(at, true);
        if (found < segmentEnd(at)) {
          return found;
        }
        at = found;
      }
      return size;
    }

    @Override
    public long nextHole(long position) throws IOException {
      return position >= size ? size : seekInSegment(position, false);
    }

    private long segmentEnd(long position) {
      return Objects.requireNonNullElse(segments.higherKey(position), size);
    }

    private long seekInSegment(long position, boolean data) throws IOException {
      long first = segmentEnd(position);
      for (Stripe stripe : segmentAt(position)) {
        long from = stripe.toOuter(position);
        long found = from == stripe.end ? from : data ? super.nextData(from) : super.nextHole(from);
        first = found < stripe.end ? Math.min(first, stripe.toInner(found)) : first;
      }
      return first;
    }
  }
}
