package dev.dedupscan.internal.content;

import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** A named pipe or standard input. */
final class StreamContent implements Content {
  private final FileChannel channel;
  private final boolean owned;
  private final Throttle throttle;

  StreamContent(Path path, Throttle throttle) throws IOException {
    this.throttle = throttle;
    owned = !PathNames.isStandardInput(path);
    channel =
        owned
            ? FileChannel.open(PathNames.absolute(path))
            : new FileInputStream(FileDescriptor.in).getChannel();
  }

  @Override
  public long size() {
    return FileInfo.UNKNOWN_SIZE;
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    int limit = into.limit();
    try {
      int count = channel.read(into.limit(into.position() + throttle.portion(into.remaining())));
      throttle.pay(Math.max(0, count));
      return count;
    } finally {
      into.limit(limit);
    }
  }

  @Override
  public void close() throws IOException {
    if (owned) {
      channel.close();
    }
  }
}
