package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.os.FileInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;

/** The real file system, with a count of what is asked of it and a range that cannot be read. */
final class CountingAccess implements FileAccess {
  final AtomicInteger open = new AtomicInteger();
  final AtomicInteger mostOpen = new AtomicInteger();
  final AtomicInteger reads = new AtomicInteger();
  long badSector = -1;

  private final FileAccess real = Resolved.access();

  @Override
  public FileInfo stat(Path path, boolean followLink) throws IOException {
    return real.stat(path, followLink);
  }

  @Override
  public Content open(Path path, FileInfo info, boolean followLink) throws IOException {
    Content file = real.open(path, info, followLink);
    mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
    return new Content() {
      @Override
      public long size() {
        return file.size();
      }

      @Override
      public int read(ByteBuffer into, long position) throws IOException {
        reads.incrementAndGet();
        if (badSector >= position && badSector < position + into.remaining()) {
          throw new IOException("Input/output error");
        }
        return file.read(into, position);
      }

      @Override
      public void close() throws IOException {
        open.decrementAndGet();
        file.close();
      }
    };
  }
}
