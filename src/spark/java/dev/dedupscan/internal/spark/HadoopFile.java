package dev.dedupscan.internal.spark;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.storage.Storage;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One Hadoop stream, read in sequence: positional reads would each cost an object store a request.
 */
final class HadoopFile implements Storage.OpenFile {
  private static final int READ_BYTES = 128 * Sizes.KIB;

  private final FSDataInputStream in;
  private final FileInfo opened;
  private final long size;

  /**
   * The bytes that were fetched last, each at its offset modulo the length. They end at {@code
   * end}.
   */
  private final byte[] ring;

  @GuardedBy("this")
  private long start;

  @GuardedBy("this")
  private long end;

  @GuardedBy("this")
  private @Nullable IOException failure;

  /** Keeps at least the last {@code overhang} bytes, since a seek backwards means a new request. */
  HadoopFile(FSDataInputStream in, FileInfo opened, int overhang) {
    this.in = in;
    this.opened = opened;
    this.size = opened.size();
    this.ring = new byte[(int) Math.min(READ_BYTES + overhang, size)];
  }

  @Override
  public FileInfo stat() {
    return opened;
  }

  @Override
  public synchronized int read(ByteBuffer into, long position) throws IOException {
    // The engine tries a failed range again by the sector, and Hadoop retries each for minutes.
    if (failure != null) {
      throw failure;
    }
    if (position >= size) {
      return 0;
    }
    int at = (int) (position % ring.length);
    int wanted = Math.min(ring.length - at, into.remaining());
    if (position < start || position >= end) {
      fetch(position, at, wanted);
    }
    int count = (int) Math.min(wanted, end - position);
    into.put(ring, at, count);
    return count;
  }

  @GuardedBy("this")
  private void fetch(long position, int at, int wanted) throws IOException {
    try {
      if (position != end) {
        in.seek(position);
        start = position;
      }
      int read = in.read(ring, at, wanted);
      if (read < 0) {
        throw new EOFException("The stream ended at offset " + position + " of " + size);
      }
      end = position + read;
      start = Math.max(start, end - ring.length);
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  /**
   * Compares whole seconds, since an object store's listing may be more precise than its look-up.
   */
  @Override
  public boolean isUnchangedSince(FileInfo found) {
    return size == found.size()
        && TimeUnit.NANOSECONDS.toSeconds(opened.modifiedNanos())
            == TimeUnit.NANOSECONDS.toSeconds(found.modifiedNanos());
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
