package dev.dedupscan.internal.source.content;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.BufferPool;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.LinuxFiles;
import dev.dedupscan.internal.source.os.MountTable;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.os.PortableFiles;
import dev.dedupscan.internal.source.os.SystemFiles;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads this machine's files, devices and pipes, at the rate that is allowed. Thread-safe. */
public final class FileSystemAccess implements FileAccess {
  private static final String JNA_SEARCH_PATH = "jna.platform.library.path";
  private static final FileInfo.Identity NO_FILE = new FileInfo.Identity(Long.MIN_VALUE, 0);
  private static final FileInfo STANDARD_INPUT =
      new FileInfo(FileInfo.Type.PIPE, FileInfo.UNKNOWN_SIZE, FileInfo.UNKNOWN_SIZE, 0, 1, NO_FILE);

  private final SystemFiles system;
  private final Shared shared;
  private @Nullable MountTable mounts;

  /** What all open files share. */
  record Shared(
      Options options, Findings findings, Throttle throttle, BufferPool<ByteBuffer> buffers) {}

  public FileSystemAccess(Options options, Findings findings) {
    this(options, findings, bestSystem(findings));
  }

  public FileSystemAccess(Options options, Findings findings, SystemFiles system) {
    this.system = system;
    Supplier<ByteBuffer> bounce = () -> SystemFiles.alignedBuffer(FileContent.BOUNCE_BYTES);
    Throttle throttle = new Throttle(options.bytesPerSecond());
    shared = new Shared(options, findings, throttle, new BufferPool<>(bounce));
  }

  /**
   * Loads the native binding ahead of its first use. Only for a program that owns its JVM: to save
   * JNA from running ldconfig, it empties the path on which JNA looks for other libraries.
   */
  public static void warmUp() {
    System.getProperties().putIfAbsent(JNA_SEARCH_PATH, "");
    bestSystem(new Findings());
  }

  public static SystemFiles bestSystem(Findings findings) {
    try {
      return LinuxFiles.suitsThisSystem() ? new LinuxFiles() : new PortableFiles();
    } catch (LinkageError e) {
      findings.note(
          NoteKind.SYSTEM_LIMITATION,
          "JNA could not load, so holes are read and access times may change. If ~/.cache or"
              + " the temp directory is noexec, give Java another with -Djna.tmpdir=DIR.");
      return new PortableFiles();
    }
  }

  @Override
  public FileInfo stat(Path path, boolean followLink) throws IOException {
    if (PathNames.isStandardInput(path)) {
      return STANDARD_INPUT;
    }
    byte[] bytes = PathNames.bytes(path);
    FileInfo info = system.stat(bytes, followLink);
    if (info.type() != FileInfo.Type.BLOCK_DEVICE) {
      return info;
    }
    try (SystemFiles.OpenFile device = system.open(bytes, info.type(), followLink, false)) {
      long size = device.deviceSize();
      if (size == 0) {
        throw new FileSystemException(
            PathNames.name(bytes),
            null,
            "The device reports a size of 0; attach its medium, or pipe its data to 'scan -'");
      }
      // The node's time changes at every boot, which must not look like a change of data.
      return new FileInfo(info.type(), size, size, 0, 1, info.identity());
    }
  }

  @Override
  public Content open(Path path, FileInfo info, boolean followLink) throws IOException {
    return open(PathNames.bytes(path), info, followLink);
  }

  @Override
  public FileInfo describe(Path path) throws IOException {
    return system.stat(PathNames.bytes(path), false);
  }

  @Override
  public FileInfo identify(Path real, FileInfo info) {
    byte[] bytes = PathNames.bytes(real);
    return mounts().identify(bytes, info, mounts().mountOf(bytes));
  }

  /** The mount table as it was when it was first asked for. */
  public synchronized MountTable mounts() {
    mounts = mounts == null ? system.mounts() : mounts;
    return mounts;
  }

  public Content open(byte[] path, FileInfo info, boolean followLink) throws IOException {
    if (info.type() == FileInfo.Type.PIPE) {
      return new StreamContent(PathNames.path(path), shared.throttle());
    }
    if (info.type() != FileInfo.Type.FILE && info.type() != FileInfo.Type.BLOCK_DEVICE) {
      throw new FileSystemException(PathNames.name(path), null, "Not a file or block device");
    }
    // The kernel keeps a device's cache while any of its partitions is open, and writes to a
    // partition or from another host pass that cache by. So only the device itself has its data.
    boolean direct = shared.options().direct() || info.type() == FileInfo.Type.BLOCK_DEVICE;
    return new FileContent(system.open(path, info.type(), followLink, direct), info, shared);
  }

  public SystemFiles system() {
    return system;
  }

  /**
   * How scanned data is read.
   *
   * @param direct whether to read past the page cache
   * @param bytesPerSecond the cap on all reads together, or 0 for none
   * @param readHoles whether to read holes like data, for file systems that report them wrongly
   */
  public record Options(boolean direct, long bytesPerSecond, boolean readHoles) {}

  /** A named pipe or standard input. */
  private static final class StreamContent implements Content {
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
}
