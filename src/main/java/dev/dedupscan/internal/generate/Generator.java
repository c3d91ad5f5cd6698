package dev.dedupscan.internal.generate;

import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.dedupscan.internal.util.Sizes;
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
  private static final int CHUNK_BYTES = Sizes.MIB;
  private static final int BUFFER_BYTES = 64 * Sizes.MIB;

  /** Chunks beyond one for each thread: the one being written, and one that waits for its turn. */
  private static final int SPARE_CHUNKS = 2;

  private Generator() {}

  /** Takes the output, piece by piece. */
  @FunctionalInterface
  public interface Receiver {
    void write(ByteBuffer bytes) throws IOException;
  }

  public static void run(Layout layout, int threads, Receiver receiver) throws IOException {
    int chunkBytes = Math.max(1, CHUNK_BYTES / layout.blockSize()) * layout.blockSize();
    int fillers = Math.min(threads, BUFFER_BYTES / chunkBytes - SPARE_CHUNKS);
    ExecutorService pool =
        Executors.newFixedThreadPool(
            fillers,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("dedupscan-fill-%d").build());
    try {
      Queue<Future<ByteBuffer>> pending = new ArrayDeque<>();
      for (long position = 0; position < layout.size(); ) {
        ByteBuffer chunk =
            pending.size() < fillers + SPARE_CHUNKS
                ? BlockFiller.canvas(ByteBuffer.allocateDirect(chunkBytes))
                : writeNext(pending, receiver);
        long start = position;
        chunk.clear().limit((int) Math.min(chunkBytes, layout.size() - start));
        position += chunk.limit();
        pending.add(pool.submit(() -> layout.fill(chunk, start), chunk));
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
    ByteBuffer chunk = Objects.requireNonNull(Futures.getUnchecked(pending.remove()));
    receiver.write(chunk);
    return chunk;
  }
}
