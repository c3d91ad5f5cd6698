package dev.dedupscan.internal.core.input;

import dev.dedupscan.internal.core.findings.Findings;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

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

  /**
   * The first offset from {@code position} on that is inside a hole, or the size if none is. It may
   * stop short, at a later offset than {@code position} where the data goes on.
   */
  default long nextHole(long position) throws IOException {
    return size();
  }

  /** Whether reads have had to decompress, and so are worth running on every core. */
  default boolean isCompressed() {
    return false;
  }

  /**
   * Looks at a range that has been read, whose offset {@code from} is at {@code index} in the
   * buffer. Returns what the findings are to gain once that range is counted, if anything.
   */
  default @Nullable Consumer<Findings> examine(ByteBuffer bytes, int index, long from, long to) {
    return null;
  }

  /** Whether it has been written to or resized since it was found. Asked once, before closing. */
  default boolean changed() throws IOException {
    return false;
  }

  /**
   * A fault in the structure of what is read. It costs no time, and says nothing of its neighbours.
   */
  class DamageException extends IOException {
    public DamageException(String message) {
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

    /** Reads no more than so many bytes of the other content. */
    protected final int readAtMost(ByteBuffer into, long position, long most) throws IOException {
      int limit = into.limit();
      try {
        return content.read(
            into.limit(into.position() + (int) Math.min(into.remaining(), most)), position);
      } finally {
        into.limit(limit);
      }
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
    public @Nullable Consumer<Findings> examine(ByteBuffer bytes, int index, long from, long to) {
      return content.examine(bytes, index, from, to);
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
