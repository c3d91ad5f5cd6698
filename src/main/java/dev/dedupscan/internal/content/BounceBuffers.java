package dev.dedupscan.internal.content;

import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Aligned native buffers for reads that cannot go straight into the caller's. Thread-safe. */
final class BounceBuffers {
  static final int BYTES = 256 * Sizes.KIB;

  private final Deque<ByteBuffer> idle = new ConcurrentLinkedDeque<>();

  ByteBuffer take() {
    ByteBuffer buffer = idle.poll();
    return buffer != null
        ? buffer.clear()
        : ByteBuffer.allocateDirect(BYTES + SystemFiles.ALIGNMENT)
            .alignedSlice(SystemFiles.ALIGNMENT);
  }

  void give(ByteBuffer buffer) {
    idle.push(buffer);
  }
}
