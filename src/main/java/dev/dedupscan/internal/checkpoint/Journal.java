package dev.dedupscan.internal.checkpoint;

import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.InputRange;
import dev.dedupscan.internal.engine.ReadProgress;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.scratch.KeyTable;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.SplitMix;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The list of how far each input has been read: 40-byte records, only ever added to, of which a
 * manifest vouches for so many. It names files by hashes, so order of the walk does not matter, and
 * is looked up through a table of fixed memory. Thread-safe.
 */
public final class Journal implements ReadProgress, Closeable {
  private static final int RECORD_BYTES = 5 * Long.BYTES;

  // What the table of earlier runs holds. A volume's number is added to the first three.
  private static final long OFFSET_OF_PLACE = 1L << 32;
  private static final long STATE_OF_PLACE = 2L << 32;
  private static final long OFFSET_OF_FILE = 3L << 32;
  private static final long OFFSET_IN_LATER_VOLUMES = 4L << 32;

  /** The state of a place whose parts were read from different versions of its file. */
  private static final long MIXED = -2;

  private final FileChannel file;
  private final CRC32C crc = new CRC32C();
  private final DataOutputStream out;
  private final KeyTable earlier;
  private final boolean resumed;
  private long records;
  private long recognised;

  /** Stretches that end before their input does, with the offset at which they end. */
  private final IdentityHashMap<Input, Long> shortStretches = new IdentityHashMap<>();

  /** How much of the journal a checkpoint covers. */
  public record Mark(long records, long checksum) {
    public Mark {
      Objects.checkIndex(records, Long.MAX_VALUE / RECORD_BYTES);
    }
  }

  /** Takes over {@code file}, loads the part that {@code mark} covers, and writes on from there. */
  Journal(String name, FileChannel file, Mark mark, ScratchSpace scratch) throws IOException {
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
      if (offset < 0 || offset != DONE && offset % SystemFiles.ALIGNMENT != 0) {
        throw new DamagedFileException(name, "it holds an impossible record");
      }
      earlier.put(place, OFFSET_OF_PLACE | volume, offset);
      long state = earlier.put(place, STATE_OF_PLACE | volume, placeAndState >>> 1);
      if (state != -1 && state != placeAndState >>> 1) {
        earlier.put(place, STATE_OF_PLACE | volume, MIXED);
      }
      earlier.put(fileAndState, OFFSET_OF_FILE | volume, offset);
      if (volume != 0 && offset > earlier.get(fileAndState, OFFSET_IN_LATER_VOLUMES)) {
        earlier.put(fileAndState, OFFSET_IN_LATER_VOLUMES, offset);
      }
    }
    if (crc.getValue() != mark.checksum) {
      throw new DamagedFileException(name, "its checksum does not match");
    }
  }

  /** What earlier runs have left of an input. Notes if it has changed since they read it. */
  synchronized List<InputRange> remaining(Input input, Findings findings) throws IOException {
    if (!resumed) {
      return List.of(InputRange.whole(input));
    }
    long size = input.info().size();
    long identity = fileAndState(input);
    // By identity too, since it may have been moved, or be met through another of its hard links.
    long from =
        Math.max(
            offsetOfPlace(input, findings), earlier.get(identity, OFFSET_OF_FILE | input.volume()));
    long inTotals =
        input.repeat()
            ? from
            : Math.max(
                from,
                Math.max(
                    earlier.get(identity, OFFSET_OF_FILE),
                    earlier.get(identity, OFFSET_IN_LATER_VOLUMES)));
    recognised += inTotals > 0 && !input.repeat() ? 1 : 0;
    List<InputRange> stretches = new ArrayList<>();
    if (from < inTotals) {
      // Another volume brought this much into the totals, so here it is a repeat.
      Input repeat =
          new Input(
              input.name(), input.place(), input.info(), input.volume(), true, input.opener());
      stretches.add(new InputRange(repeat, from, Math.min(inTotals, size)));
      if (inTotals < size) {
        shortStretches.put(repeat, inTotals);
      }
    }
    if (inTotals == 0 || inTotals < size) {
      stretches.add(new InputRange(input, inTotals, size));
    }
    return stretches;
  }

  private long offsetOfPlace(Input input, Findings findings) throws IOException {
    long offset = earlier.get(input.place(), OFFSET_OF_PLACE | input.volume());
    if (offset < 0) {
      return 0;
    }
    long state = earlier.get(input.place(), STATE_OF_PLACE | input.volume());
    if (state != withState(input.place(), input) >>> 1 && !input.repeat()) {
      findings.changed(
          input.name(),
          offset == DONE && state != MIXED
              ? "changed after an earlier run had read it"
              : "changed between two runs that each read a part");
    }
    return offset;
  }

  /** How many of the files that earlier runs counted have been asked about. */
  synchronized long recognised() {
    return recognised;
  }

  @Override
  public synchronized void reached(Input input, long offset) throws IOException {
    try {
      out.writeLong(input.place());
      out.writeLong(withState(input.place(), input));
      out.writeLong(fileAndState(input));
      out.writeLong(input.volume());
      out.writeLong(offset == DONE ? shortStretches.getOrDefault(input, DONE) : offset);
      records++;
    } catch (IOException e) {
      throw Failures.explain("cannot write the checkpoint", e, Checkpoint.REMEDY);
    }
  }

  private static long fileAndState(Input input) {
    FileInfo.Identity identity = input.info().identity();
    return withState(
        identity == null
            ? input.place()
            : SplitMix.of(SplitMix.of(0, identity.device()), identity.inode()),
        input);
  }

  private static long withState(long hash, Input input) {
    return SplitMix.of(SplitMix.of(hash, input.info().size()), input.info().modifiedNanos());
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
