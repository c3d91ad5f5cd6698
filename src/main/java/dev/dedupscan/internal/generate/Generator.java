package dev.dedupscan.internal.generate;

import com.google.common.util.concurrent.Futures;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Makes a layout's bytes on several threads, and writes them in order on the calling one. Writing
 * in order suits pipes and disks, and a file takes one buffered write at a time in any case.
 */
public final class Generator {
  private static final int WRITE_BYTES = Sizes.MIB;
  private static final int BUFFER_BYTES = 64 * Sizes.MIB;

  /** Buffers beyond one for each thread: the one being written, and one that waits for its turn. */
  private static final int SPARE_BUFFERS = 2;

  private Generator() {}

  /** Takes the output, one buffer at a time. */
  @FunctionalInterface
  public interface Receiver {
    void write(ByteBuffer bytes) throws IOException;
  }

  public static void run(Layout layout, int threads, Receiver receiver) throws IOException {
    int writeBytes = Math.max(1, WRITE_BYTES / layout.blockSize) * layout.blockSize;
    int fillers = Math.min(threads, BUFFER_BYTES / writeBytes - SPARE_BUFFERS);
    ExecutorService pool =
        Executors.newFixedThreadPool(fillers, task -> Threads.create("fill", task));
    try {
      Queue<Future<ByteBuffer>> pending = new ArrayDeque<>();
      for (long position = 0; position < layout.size; ) {
        ByteBuffer buffer =
            pending.size() < fillers + SPARE_BUFFERS
                ? BlockFiller.littleEndian(ByteBuffer.allocateDirect(writeBytes))
                : writeNext(pending, receiver);
        long start = position;
        buffer.clear().limit((int) Math.min(writeBytes, layout.size - start));
        position += buffer.limit();
        pending.add(pool.submit(() -> layout.fill(buffer, start), buffer));
      }
      while (!pending.isEmpty()) {
        writeNext(pending, receiver);
      }
    } finally {
      pool.shutdownNow();
    }
  }

  private static ByteBuffer writeNext(Queue<Future<ByteBuffer>> pending, Receiver receiver)
      throws IOException {
    ByteBuffer buffer = Objects.requireNonNull(Futures.getUnchecked(pending.remove()));
    receiver.write(buffer);
    return buffer;
  }
}
