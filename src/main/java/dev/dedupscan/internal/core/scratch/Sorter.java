package dev.dedupscan.internal.core.scratch;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Sorts any number of records by their unsigned bytes, in fixed memory. Thread-safe. */
public final class Sorter implements Closeable {
  private static final int FAN_IN = 128;
  private static final int BUFFER_BYTES = 32 * Sizes.KIB;

  /** What a record takes on the heap besides its bytes. */
  private static final int OVERHEAD_BYTES = 24;

  private static final Comparator<byte[]> ORDER = Arrays::compareUnsigned;

  private final ScratchSpace scratch;
  private final long heapBytes;

  @GuardedBy("this")
  private final List<byte[]> held = new ArrayList<>();

  @GuardedBy("this")
  private long heldBytes;

  /** The sorted files, with the highest tier first. */
  @GuardedBy("this")
  private final List<Part> parts = new ArrayList<>();

  private record Part(Path file, long records, int tier) {}

  /** Takes records in order. */
  public interface Sink {
    void accept(byte[] record) throws IOException;
  }

  private interface Source {
    byte @Nullable [] next() throws IOException;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is compared only by its order.
  private record Head(byte[] record, Source rest) {}

  public Sorter(ScratchSpace scratch, long heapBytes) {
    this.scratch = scratch;
    this.heapBytes = heapBytes;
  }

  public synchronized void add(byte[] record) throws IOException {
    held.add(record);
    heldBytes += record.length + OVERHEAD_BYTES;
    if (heldBytes > heapBytes) {
      write(List.of(), 0);
      for (int tier = 0;
          parts.size() >= FAN_IN && parts.get(parts.size() - FAN_IN).tier == tier;
          tier++) {
        write(parts.subList(parts.size() - FAN_IN, parts.size()), tier + 1);
      }
    }
  }

  /** Replaces the records on the heap, and these files, by one file. */
  @GuardedBy("this")
  private void write(List<Part> merged, int tier) throws IOException {
    Part part =
        new Part(
            scratch.newFile(), held.size() + merged.stream().mapToLong(Part::records).sum(), tier);
    try (DataOutputStream out =
        new DataOutputStream(
            new BufferedOutputStream(Files.newOutputStream(part.file), BUFFER_BYTES))) {
      merge(
          merged,
          record -> {
            out.writeInt(record.length);
            out.write(record);
          });
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write " + part.file, e, "Free some space there, or name another --spill-dir.");
    }
    delete(merged);
    parts.add(part);
  }

  /** Gives the sink all records so far. It may be called again. */
  public synchronized void forEach(Sink sink) throws IOException {
    merge(parts, sink);
  }

  @GuardedBy("this")
  private void merge(List<Part> files, Sink sink) throws IOException {
    held.sort(ORDER);
    Iterator<byte[]> inMemory = held.iterator();
    PriorityQueue<Head> heads =
        new PriorityQueue<>((one, other) -> ORDER.compare(one.record, other.record));
    advance(() -> inMemory.hasNext() ? inMemory.next() : null, heads);
    try (Closer open = Closer.create()) {
      for (Part part : files) {
        DataInputStream in =
            open.register(
                new DataInputStream(
                    new BufferedInputStream(Files.newInputStream(part.file), BUFFER_BYTES)));
        long[] left = {part.records};
        advance(() -> left[0]-- > 0 ? in.readNBytes(in.readInt()) : null, heads);
      }
      for (Head head = heads.poll(); head != null; head = heads.poll()) {
        sink.accept(head.record);
        advance(head.rest, heads);
      }
    }
  }

  private static void advance(Source source, PriorityQueue<Head> heads) throws IOException {
    byte[] record = source.next();
    if (record != null) {
      heads.add(new Head(record, source));
    }
  }

  @GuardedBy("this")
  private void delete(List<Part> files) throws IOException {
    held.clear();
    heldBytes = 0;
    for (Part part : files) {
      Files.deleteIfExists(part.file);
    }
    if (!files.isEmpty()) {
      files.clear();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    delete(parts);
  }
}
