package dev.dedupscan.internal.index;

/** The reusable heap buffers through which runs are read and written. Thread-safe. */
public final class RunBuffers {
  final Recycler<byte[]> bytes;
  final Recycler<long[]> frames;

  /** Makes buffers of about {@code wantedBytes}, for entries with up to {@code codecs} sizes. */
  public RunBuffers(int wantedBytes, int codecs) {
    int size = Math.max(wantedBytes, minBytes(codecs));
    bytes = new Recycler<>(() -> new byte[size]);
    frames = new Recycler<>(() -> new long[(RunFormat.SIZES + codecs) * RunFormat.FRAME_ENTRIES]);
  }

  public static int minBytes(int codecs) {
    return 2 * RunFormat.maxFrameBytes(codecs);
  }
}
