package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.source.Content;
import dev.dedupscan.internal.util.Sizes;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/**
 * One Hadoop stream, read in sequence: positional reads would each cost an object store a request.
 */
final class HadoopContent implements Content {
  private static final int MAX_READ_BYTES = 128 * Sizes.KIB;

  private final FSDataInputStream in;
  private final long size;
  private final boolean changed;

  /** Not every stream can read into a {@link ByteBuffer}. */
  private final byte[] passing;

  private @Nullable IOException failure;

  HadoopContent(FSDataInputStream in, long size, boolean changed) {
    this.in = in;
    this.size = size;
    this.changed = changed;
    this.passing = new byte[(int) Math.min(MAX_READ_BYTES, size)];
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public synchronized int read(ByteBuffer into, long position) throws IOException {
    // The engine tries a failed range again by the sector, and Hadoop retries each for minutes.
    if (failure != null) {
      throw failure;
    }
    if (position >= size) {
      return -1;
    }
    try {
      if (in.getPos() != position) {
        in.seek(position);
      }
      int read = in.read(passing, 0, Math.min(passing.length, into.remaining()));
      if (read < 0) {
        throw new EOFException("The stream ended at offset " + position + " of " + size);
      }
      into.put(passing, 0, read);
      return read;
    } catch (IOException e) {
      failure = e;
      throw e;
    }
  }

  @Override
  public boolean changed() {
    return changed;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
