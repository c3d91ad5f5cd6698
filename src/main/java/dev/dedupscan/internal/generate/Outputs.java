package dev.dedupscan.internal.generate;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.os.UnixModes;
import dev.dedupscan.internal.source.os.WriteGuards;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Divides the output among files, in whole blocks, so that a scan of them all sees the same. */
public final class Outputs implements Closeable {
  /** The name of standard output. */
  public static final Path STANDARD = Path.of("-");

  /**
   * Above this many files, their file system is synced once, since each sync waits for the disk.
   */
  private static final int MOST_SYNCED_SINGLY = 1000;

  private final List<Path> files;
  private final Layout layout;
  private final boolean force;
  private final OutputStream standard;
  private Closeable claim = () -> {};
  private int opened;
  private long written;
  private @Nullable WritableByteChannel channel;

  /** Checks every file, and writes to none. */
  public Outputs(List<Path> files, Layout layout, boolean force, OutputStream standard)
      throws IOException {
    this.files = files;
    this.layout = layout;
    this.force = force;
    this.standard = standard;
    require(
        files.size() <= Math.max(1, layout.size / layout.blockSize),
        "there are more files than blocks; raise --size, which is for all files together");
    Set<Object> seen = new HashSet<>();
    for (int i = 0; i < files.size(); i++) {
      Path file = files.get(i);
      require(
          seen.add(file.equals(STANDARD) ? file : check(file, start(i + 1) - start(i))),
          "%s is named twice; name each file once",
          file);
    }
  }

  /** Returns what tells this file from any other. */
  private Object check(Path file, long length) throws IOException {
    require(
        !Files.isDirectory(file),
        "%s is a directory; name a file, or add --files N to fill it",
        file);
    if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      Path parent = Objects.requireNonNull(file.toAbsolutePath().getParent());
      require(Files.isDirectory(parent), "there is no directory %s; create it first", parent);
      return parent.toRealPath().resolve(file.getFileName());
    }
    require(
        force || UnixModes.of(file) == UnixModes.PIPE,
        "%s exists; choose another name, or add --force to destroy what it holds",
        file);
    if (UnixModes.of(file) == UnixModes.BLOCK_DEVICE) {
      try {
        WriteGuards.claim(file).close();
      } catch (IOException e) {
        throw new InvalidSettingException(
            e,
            "cannot take %s: %s. Unmount it, or free it from whatever holds it.",
            file,
            Failures.reason(e));
      }
      try (FileChannel device = FileChannel.open(file)) {
        // Some JDKs give 0 for any device.
        require(
            device.size() <= 0 || device.size() >= length,
            "%s is too small; give --size %s or less",
            file,
            Sizes.asOption(device.size()));
      }
    }
    Object key =
        Files.exists(file) ? Files.readAttributes(file, BasicFileAttributes.class).fileKey() : null;
    return key == null ? file.toAbsolutePath().normalize() : key;
  }

  /** Where in the output file number {@code index} starts. The last has any short block. */
  private long start(int index) {
    long blocks = layout.size / layout.blockSize;
    long before = blocks / files.size() * index + Math.min(index, blocks % files.size());
    return index == files.size() ? layout.size : before * layout.blockSize;
  }

  public long written() {
    return written;
  }

  public void write(ByteBuffer bytes) throws IOException {
    int end = bytes.limit();
    try {
      while (bytes.position() < end) {
        if (channel == null || written == start(opened)) {
          sync();
          close();
          channel = open(files.get(opened++));
        }
        bytes.limit(
            bytes.position() + (int) Math.min(end - bytes.position(), start(opened) - written));
        written += channel.write(bytes);
      }
      if (written == layout.size) {
        sync();
      }
    } catch (IOException e) {
      Path file = files.get(opened - 1);
      throw Failures.explain(
          "cannot write to " + (file.equals(STANDARD) ? "standard output" : file),
          e,
          written == layout.size
              ? "Not all of the data reached the disk; check its free space."
              : shortfall());
    }
  }

  /** A thin or deduplicating device may take a write, and fail only when it is written back. */
  private void sync() throws IOException {
    Path file = files.get(Math.max(0, opened - 1));
    if (!(channel instanceof FileChannel open)
        || file.equals(STANDARD)
        || UnixModes.of(file) == UnixModes.PIPE
        || UnixModes.of(file) == UnixModes.CHARACTER_DEVICE) {
      return;
    }
    if (files.size() <= MOST_SYNCED_SINGLY) {
      open.force(true);
    } else if (opened == files.size()) {
      WriteGuards.syncFileSystem(file);
    }
  }

  /** Says that the output is incomplete. It is kept, since filling a system up is a test too. */
  public String shortfall() {
    return "Only %s of %s was written, which has a lower dedup ratio than the whole."
        .formatted(Sizes.format(written), Sizes.format(layout.size));
  }

  private WritableByteChannel open(Path file) throws IOException {
    if (file.equals(STANDARD)) {
      return Channels.newChannel(standard);
    }
    if (UnixModes.of(file) == UnixModes.BLOCK_DEVICE) {
      claim = WriteGuards.claim(file);
    }
    return force || UnixModes.of(file) == UnixModes.PIPE
        ? FileChannel.open(file, WRITE, CREATE, TRUNCATE_EXISTING)
        : FileChannel.open(file, WRITE, CREATE_NEW);
  }

  @Override
  public void close() throws IOException {
    try (Closeable held = claim) {
      claim = () -> {};
      if (channel != null && !files.get(opened - 1).equals(STANDARD)) {
        channel.close();
      }
    }
  }
}
