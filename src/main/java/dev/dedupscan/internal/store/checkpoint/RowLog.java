package dev.dedupscan.internal.store.checkpoint;

import com.google.common.io.ByteStreams;
import com.google.common.io.CountingOutputStream;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.scratch.Sorter;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.store.format.Manifest;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The part of a checkpoint that holds the catalogue so far: records that are only added to, each
 * after its length. Thread-safe.
 */
public final class RowLog implements Closeable {
  private final String name;
  private final FileChannel file;
  private final CRC32C crc = new CRC32C();
  private final CountingOutputStream counter;
  private final DataOutputStream out;
  private final Manifest.LogMark start;

  /** Takes over the file, of which the last checkpoint covers so much. */
  RowLog(String name, FileChannel file, Manifest.LogMark start) {
    this.name = name;
    this.file = file;
    this.start = start;
    counter =
        new CountingOutputStream(
            new CheckedOutputStream(
                new BufferedOutputStream(Channels.newOutputStream(file), 64 * Sizes.KIB), crc));
    out = new DataOutputStream(counter);
  }

  /** Gives the sink the records of earlier runs. Call it once, before any is added. */
  public synchronized void replay(Sorter.Sink sink) throws IOException {
    ByteStreams.exhaust(
        new CheckedInputStream(
            ByteStreams.limit(Channels.newInputStream(file.position(0)), start.bytes()), crc));
    if (file.position() != start.bytes() || crc.getValue() != start.checksum()) {
      throw new DamagedFileException(name, "its catalogue does not match its checksum");
    }
    DataInputStream in =
        new DataInputStream(new BufferedInputStream(Channels.newInputStream(file.position(0))));
    for (long left = start.bytes(); left > 0; ) {
      byte[] record = in.readNBytes(in.readInt());
      left -= Integer.BYTES + record.length;
      sink.accept(record);
    }
    file.truncate(start.bytes()).position(start.bytes());
  }

  public synchronized void add(byte[] record) throws IOException {
    try {
      out.writeInt(record.length);
      out.write(record);
    } catch (IOException e) {
      throw Failures.explain("cannot write " + name, e, Checkpoint.REMEDY);
    }
  }

  synchronized Manifest.LogMark mark() throws IOException {
    out.flush();
    return new Manifest.LogMark(start.file(), start.bytes() + counter.getCount(), crc.getValue());
  }

  void sync() throws IOException {
    file.force(true);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
