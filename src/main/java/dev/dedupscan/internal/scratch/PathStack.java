package dev.dedupscan.internal.scratch;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The directories that wait to be listed. Only the top of the stack is in memory. */
public final class PathStack implements Closeable {
  private final ScratchSpace scratch;
  private final byte[] top;
  private final int half;
  private @Nullable ScratchMemory bottom;
  private int topBytes;
  private long bottomBytes;

  public PathStack(ScratchSpace scratch, int memory) {
    this.scratch = scratch;
    half = memory / 2;
    top = new byte[2 * half];
  }

  public boolean isEmpty() {
    return topBytes == 0 && bottomBytes == 0;
  }

  public void push(byte[] path) throws IOException {
    for (byte b : path) {
      pushByte(b);
    }
    for (int shift = 0; shift < Integer.SIZE; shift += Byte.SIZE) {
      pushByte((byte) (path.length >>> shift));
    }
  }

  public byte[] pop() throws IOException {
    int length = 0;
    for (int i = 0; i < Integer.BYTES; i++) {
      length = length << Byte.SIZE | Byte.toUnsignedInt(popByte());
    }
    byte[] path = new byte[length];
    for (int i = length - 1; i >= 0; i--) {
      path[i] = popByte();
    }
    return path;
  }

  private void pushByte(byte b) throws IOException {
    if (topBytes == top.length) {
      // Moving only half keeps a stack that hovers at this height from moving at every step.
      bottom().write(top, half, bottomBytes);
      System.arraycopy(top, half, top, 0, half);
      bottomBytes += half;
      topBytes = half;
    }
    top[topBytes++] = b;
  }

  private byte popByte() throws IOException {
    if (topBytes == 0) {
      bottomBytes -= half;
      bottom().read(top, half, bottomBytes);
      topBytes = half;
    }
    return top[--topBytes];
  }

  private ScratchMemory bottom() throws IOException {
    if (bottom == null) {
      bottom = new ScratchMemory(scratch);
    }
    return bottom;
  }

  @Override
  public void close() throws IOException {
    if (bottom != null) {
      bottom.close();
    }
  }
}
