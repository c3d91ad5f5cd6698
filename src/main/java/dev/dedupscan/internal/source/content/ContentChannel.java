package dev.dedupscan.internal.source.content;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.SeekableByteChannel;

/**
 * Content in the forms that libraries read. Closing it leaves the content open. Not thread-safe.
 */
public final class ContentChannel implements SeekableByteChannel {
  private final Content content;
  private final ByteBuffer buffer = ByteBuffer.allocate(128 * Sizes.KIB).limit(0);
  private long bufferEnd;
  private long allowance = Long.MAX_VALUE;

  public ContentChannel(Content content) {
    this.content = content;
  }

  /** Has reads fail after so many more bytes, which bounds what a library builds from them. */
  public void allow(long bytes) {
    allowance = bytes;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    if (!buffer.hasRemaining()) {
      try {
        if (content.read(buffer.clear(), bufferEnd) < 0) {
          return -1;
        }
        bufferEnd += buffer.position();
      } catch (IOException e) {
        buffer.position(0);
        throw e;
      } finally {
        buffer.flip();
      }
    }
    int count = Math.min(into.remaining(), buffer.remaining());
    allowance -= count;
    Structures.check(allowance >= 0, "its list of members is longer than the limit");
    into.put(buffer.slice(buffer.position(), count));
    buffer.position(buffer.position() + count);
    return count;
  }

  /** The bytes from the position on. A pipe can be read this way too. */
  public InputStream stream() {
    return new InputStream() {
      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        return ContentChannel.this.read(ByteBuffer.wrap(into, offset, length));
      }

      /** The JDK's gzip stream stops after one member unless this promises more. */
      @Override
      public int available() {
        return 1;
      }
    };
  }

  @Override
  public long position() {
    return bufferEnd - buffer.remaining();
  }

  @Override
  public ContentChannel position(long position) throws IOException {
    Structures.check(position >= 0, "a member lies before its start");
    long start = bufferEnd - buffer.limit();
    if (position >= start && position <= bufferEnd) {
      buffer.position((int) (position - start));
    } else {
      buffer.limit(0);
      bufferEnd = position;
    }
    return this;
  }

  @Override
  public long size() {
    return content.size();
  }

  @Override
  public int write(ByteBuffer from) {
    throw new NonWritableChannelException();
  }

  @Override
  public SeekableByteChannel truncate(long size) {
    throw new NonWritableChannelException();
  }

  @Override
  public boolean isOpen() {
    return true;
  }

  @Override
  public void close() {}
}
