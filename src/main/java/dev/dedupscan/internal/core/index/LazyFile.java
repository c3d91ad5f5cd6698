package dev.dedupscan.internal.core.index;

import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/**
 * A file of runs that is opened on first use, for reading or for writing. So making cursors cannot
 * fail half-way, an empty run makes no file, and all the runs of a file share one descriptor.
 */
public final class LazyFile implements RunReader.Source, RunWriter.Output, Closeable {
  private final FileOpener disk;
  private final Path path;
  private @Nullable FileChannel channel;

  public LazyFile(FileOpener disk, Path path) {
    this.disk = disk;
    this.path = path;
  }

  /** A cursor on one run. Closing any of the file's cursors closes the file. */
  public EntryCursor reader(SortedRun run, EntryShape shape, RunBuffers buffers) {
    return new RunReader(path.toString(), this, run, shape, buffers);
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    if (channel == null) {
      channel = disk.open(path, StandardOpenOption.READ);
    }
    return channel.read(into, position);
  }

  @Override
  public int write(ByteBuffer bytes, long position) throws IOException {
    try {
      if (channel == null) {
        channel = disk.open(path, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
      }
      return channel.write(bytes, position);
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write the index to " + path.getParent(),
          e,
          "Free some space there, choose another disk, or raise --memory.");
    }
  }

  @Override
  public void close() throws IOException {
    if (channel != null) {
      channel.close();
    }
  }
}
