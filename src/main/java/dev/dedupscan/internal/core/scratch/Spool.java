package dev.dedupscan.internal.core.scratch;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A list of records in fixed memory, which serves as a queue, as a stack, or to be read through any
 * number of times. Each record lies between two copies of its length. Thread-safe.
 */
public final class Spool implements Closeable {
  private final ScratchMemory memory;
  private final Reader head = new Reader();

  @GuardedBy("this")
  private long end;

  public Spool(ScratchSpace scratch, int heapBytes) {
    memory = new ScratchMemory(scratch, heapBytes);
  }

  /** Returns the record's position. */
  @CanIgnoreReturnValue
  public synchronized long add(byte[] record) throws IOException {
    long position = end;
    memory.putLong(end, record.length);
    memory.write(end + Long.BYTES, record);
    end += framed(record.length);
    memory.putLong(end - Long.BYTES, record.length);
    return position;
  }

  /** Reads from a record's position on. */
  public Reader readerAt(long position) {
    Reader reader = new Reader();
    reader.position = position;
    return reader;
  }

  public synchronized boolean isEmpty() {
    return head.position == end;
  }

  /** Removes the oldest record, or returns null if there is none. */
  public synchronized byte @Nullable [] poll() throws IOException {
    byte[] record = head.next();
    if (head.position == end) {
      // Starting again keeps a queue that is often empty away from the disk.
      head.position = 0;
      end = 0;
    }
    return record;
  }

  /** Removes the newest record, or returns null if there is none. */
  public synchronized byte @Nullable [] pop() throws IOException {
    if (end == head.position) {
      return null;
    }
    int length = (int) memory.getLong(end - Long.BYTES);
    end -= framed(length);
    return memory.read(end + Long.BYTES, length);
  }

  private static long framed(int length) {
    return 2 * Long.BYTES + Sizes.roundUp(length, Long.BYTES);
  }

  /** Reads a spool from its start. Threads may share it, but no record may be removed. */
  public final class Reader {
    private long position;

    /** The next record, or null if it has not been added yet. */
    public byte @Nullable [] next() throws IOException {
      synchronized (Spool.this) {
        if (position == end) {
          return null;
        }
        byte[] record = memory.read(position + Long.BYTES, (int) memory.getLong(position));
        position += framed(record.length);
        return record;
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    memory.close();
  }
}
