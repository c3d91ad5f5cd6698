package dev.dedupscan.internal.core.index;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.util.BufferPool;
import java.util.Collections;
import java.util.List;

/** The reusable heap buffers through which runs are read and written. Thread-safe. */
public final class RunBuffers {
  final BufferPool<byte[]> bytes;
  final BufferPool<long[]> frames;

  /** Makes buffers of about {@code wantedBytes}, for entries of any of these shapes. */
  public RunBuffers(int wantedBytes, List<EntryShape> shapes) {
    int codecs = Collections.max(Lists.transform(shapes, EntryShape::codecs));
    int size = Math.max(wantedBytes, minBytes(codecs));
    bytes = new BufferPool<>(() -> new byte[size]);
    frames = new BufferPool<>(() -> new long[(RunFormat.SIZES + codecs) * RunFormat.FRAME_ENTRIES]);
  }

  public static int minBytes(int codecs) {
    return 2 * RunFormat.maxFrameBytes(codecs);
  }
}
