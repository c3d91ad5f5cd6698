package dev.dedupscan.internal.content;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** The open bytes of one input. Several threads may read it at once, unless it is a stream. */
public interface Content extends Closeable {

  /** The length when it was opened, or {@link FileInfo#UNKNOWN_SIZE}. */
  long size();

  /**
   * Reads at least one byte into {@code into}, which may be any buffer with room, and advances its
   * position. A stream ignores {@code position}.
   *
   * @return the number of bytes read, or -1 at the end
   */
  int read(ByteBuffer into, long position) throws IOException;

  /** The first offset from {@code position} on that is outside a hole, or the size if none is. */
  default long nextData(long position) throws IOException {
    return position;
  }

  /** The first offset from {@code position} on that is inside a hole, or the size if none is. */
  default long nextHole(long position) throws IOException {
    return size();
  }

  /** Whether reads have had to decompress, and so are worth running on every core. */
  default boolean isCompressed() {
    return false;
  }

  /** Whether it has been written to or resized since it was found. Asked once, before closing. */
  default boolean changed() throws IOException {
    return false;
  }

  /**
   * A fault in the structure of what is read. It costs no time, and says nothing of its neighbours.
   */
  class DamageException extends IOException {
    protected DamageException(String message) {
      super(message);
    }
  }

  /** Passes every call on to other content, for subclasses that watch or change a few. */
  class Forwarding implements Content {
    private final Content content;

    protected Forwarding(Content content) {
      this.content = content;
    }

    @Override
    public long size() {
      return content.size();
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      return content.read(into, position);
    }

    @Override
    public long nextData(long position) throws IOException {
      return content.nextData(position);
    }

    @Override
    public long nextHole(long position) throws IOException {
      return content.nextHole(position);
    }

    @Override
    public boolean isCompressed() {
      return content.isCompressed();
    }

    @Override
    public boolean changed() throws IOException {
      return content.changed();
    }

    @Override
    public void close() throws IOException {
      content.close();
    }
  }
}
