package dev.dedupscan.internal.store;

import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.scan.Ledger;
import dev.dedupscan.internal.source.FileInfo;
import dev.dedupscan.internal.source.Findings;
import dev.dedupscan.internal.source.Input;
import dev.dedupscan.internal.source.KeyTable;
import dev.dedupscan.internal.source.Scratch;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Mix;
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
 * The list of how far each input has been read: 40-byte records, only ever added to, of which a
 * manifest vouches for so many. It names files by hashes, so order of the walk does not matter, and
 * is looked up through a table of fixed memory. Thread-safe.
 */
final class Journal implements Ledger, Closeable {
  private static final int RECORD_BYTES = 5 * Long.BYTES;

  // The three ways in which an earlier run's input is recognised.
  private static final long SAME_PLACE_UNCHANGED = 1L << 32;
  private static final long SAME_PLACE = 2L << 32;
  private static final long SAME_FILE_UNCHANGED = 3L << 32;

  private final FileChannel file;
  private final CRC32C crc = new CRC32C();
  private final DataOutputStream out;
  private final KeyTable earlier;
  private final boolean resumed;
  private long records;

  /** How much of the journal a checkpoint covers. */
  record Mark(long records, long checksum) {}

  /** Takes over {@code file}, loads the part that {@code mark} covers, and writes on from there. */
  Journal(String name, FileChannel file, Mark mark, Scratch scratch) throws IOException {
    this.file = file;
    this.earlier = new KeyTable(scratch);
    this.resumed = mark.records > 0;
    this.out =
        new DataOutputStream(
            new BufferedOutputStream(new CheckedOutputStream(Channels.newOutputStream(file), crc)));
    if (file.size() < mark.records * RECORD_BYTES) {
      throw new DamagedFileException(name, "it is truncated");
    }
    file.truncate(mark.records * RECORD_BYTES);
    DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(new CheckedInputStream(Channels.newInputStream(file), crc)));
    for (; records < mark.records; records++) {
      long place = in.readLong();
      long placeAndState = in.readLong();
      long fileAndState = in.readLong();
      long volume = in.readLong();
      long offset = in.readLong();
      earlier.put(place, SAME_PLACE | volume, offset);
      earlier.put(placeAndState, SAME_PLACE_UNCHANGED | volume, offset);
      earlier.put(fileAndState, SAME_FILE_UNCHANGED | volume, offset);
    }
    if (crc.getValue() != mark.checksum) {
      throw new DamagedFileException(name, "its checksum does not match");
    }
  }

  /** Where to go on with an input: 0, an offset, or {@link #DONE}. */
  synchronized long resumeAt(Input input, Findings findings) throws IOException {
    if (!resumed) {
      return 0;
    }
    long offset = earlier.get(input.place(), SAME_PLACE | input.volume());
    if (offset < 0) {
      // Moved, or met through another of its hard links.
      return Math.max(0, earlier.get(fileAndState(input), SAME_FILE_UNCHANGED | input.volume()));
    }
    if (earlier.get(withState(input.place(), input), SAME_PLACE_UNCHANGED | input.volume())
            != offset
        && !input.repeat()) {
      findings.changed(
          input.name(),
          offset == DONE
              ? "changed after an earlier run had read it"
              : "changed between two runs that each read a part");
    }
    return offset;
  }

  @Override
  public synchronized void reached(Input input, long offset) throws IOException {
    try {
      out.writeLong(input.place());
      out.writeLong(withState(input.place(), input));
      out.writeLong(fileAndState(input));
      out.writeLong(input.volume());
      out.writeLong(offset);
      records++;
    } catch (IOException e) {
      throw Failures.explain("cannot write the checkpoint", e, Checkpoint.REMEDY);
    }
  }

  private static long fileAndState(Input input) {
    FileInfo.Identity identity = input.info().identity();
    return withState(
        identity == null ? input.place() : Mix.of(Mix.of(0, identity.device()), identity.inode()),
        input);
  }

  private static long withState(long hash, Input input) {
    return Mix.of(Mix.of(hash, input.info().size()), input.info().modifiedNanos());
  }

  synchronized Mark mark() throws IOException {
    out.flush();
    return new Mark(records, crc.getValue());
  }

  void sync() throws IOException {
    file.force(true);
  }

  @Override
  public synchronized void close() throws IOException {
    try (file) {
      earlier.close();
    }
  }
}
