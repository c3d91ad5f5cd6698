package dev.dedupscan.internal.scratch;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.dedupscan.internal.util.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;

/** A temporary file that is read and written by position, and is gone once closed. */
final class ScratchMemory implements Closeable {
  private final Path path;
  private final FileChannel channel;

  ScratchMemory(ScratchSpace scratch) throws IOException {
    path = scratch.newFile();
    channel = FileChannel.open(path, CREATE, READ, WRITE, DELETE_ON_CLOSE);
  }

  /** Fills the start of {@code into}. What was never written reads as zeros. */
  void read(byte[] into, int length, long position) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(into, 0, length);
    while (buffer.hasRemaining()) {
      if (channel.read(buffer, position + buffer.position()) < 0) {
        Arrays.fill(into, buffer.position(), length, (byte) 0);
        return;
      }
    }
  }

  void write(byte[] from, int length, long position) throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(from, 0, length);
    try {
      while (buffer.hasRemaining()) {
        channel.write(buffer, position + buffer.position());
      }
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write " + path, e, "Free some space there, or name another --spill-dir.");
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
