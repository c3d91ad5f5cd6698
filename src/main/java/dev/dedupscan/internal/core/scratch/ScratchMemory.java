package dev.dedupscan.internal.core.scratch;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * An array of bytes of any length, in a fixed amount of heap. What was never written reads as
 * zeros. Not thread-safe.
 *
 * <p>Page {@code n} is cached in slot {@code n % slots}, and moves to a temporary file when another
 * page needs that slot. So an array that fits the heap never touches the disk.
 */
public final class ScratchMemory implements Closeable {
  private static final int PAGE_BYTES = 4096;

  private final ScratchSpace space;
  private final @Nullable Page[] slots;
  private @Nullable Path path;
  private @Nullable FileChannel file;

  private static final class Page {
    final ByteBuffer bytes = ByteBuffer.allocate(PAGE_BYTES);
    long number;
    boolean dirty;
  }

  public ScratchMemory(ScratchSpace space, long heapBytes) {
    this.space = space;
    slots = new Page[(int) Sizes.ceilDiv(heapBytes, PAGE_BYTES)];
  }

  /** The position of a long must be a multiple of 8. */
  public long getLong(long position) throws IOException {
    return page(position, false).getLong(within(position));
  }

  public void putLong(long position, long value) throws IOException {
    page(position, true).putLong(within(position), value);
  }

  public byte[] read(long position, int length) throws IOException {
    byte[] bytes = new byte[length];
    for (int done = 0, step; done < length; done += step) {
      step = Math.min(length - done, PAGE_BYTES - within(position + done));
      page(position + done, false).get(within(position + done), bytes, done, step);
    }
    return bytes;
  }

  public void write(long position, byte[] bytes) throws IOException {
    for (int done = 0, step; done < bytes.length; done += step) {
      step = Math.min(bytes.length - done, PAGE_BYTES - within(position + done));
      page(position + done, true).put(within(position + done), bytes, done, step);
    }
  }

  private static int within(long position) {
    return (int) position & PAGE_BYTES - 1;
  }

  private ByteBuffer page(long position, boolean writing) throws IOException {
    long number = position / PAGE_BYTES;
    int slot = (int) (number % slots.length);
    Page page = slots[slot];
    if (page == null) {
      page = new Page();
      slots[slot] = page;
    } else if (page.number != number) {
      replace(page, number);
    }
    page.number = number;
    page.dirty |= writing;
    return page.bytes;
  }

  @SuppressWarnings("ByteBufferBackingArray") // The buffer is this class's own, and whole.
  private void replace(Page page, long number) throws IOException {
    if (file == null) {
      path = space.newFile();
      file = FileOpener.REAL.open(path, CREATE, READ, WRITE, DELETE_ON_CLOSE);
    }
    try {
      for (page.bytes.clear(); page.dirty && page.bytes.hasRemaining(); ) {
        file.write(page.bytes, page.number * PAGE_BYTES + page.bytes.position());
      }
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write " + path, e, "Free some space there, or name another --spill-dir.");
    }
    page.dirty = false;
    Arrays.fill(page.bytes.array(), (byte) 0);
    page.bytes.clear();
    for (int read = 0; read >= 0 && page.bytes.hasRemaining(); ) {
      read = file.read(page.bytes, number * PAGE_BYTES + page.bytes.position());
    }
  }

  @Override
  public void close() throws IOException {
    Arrays.fill(slots, null);
    if (file != null) {
      file.close();
    }
  }
}
