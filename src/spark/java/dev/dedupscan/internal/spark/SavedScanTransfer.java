package dev.dedupscan.internal.spark;

import com.google.common.collect.Iterators;
import com.google.common.io.ByteStreams;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.RunReader;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.store.format.ScanHeader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import scala.Tuple2;

/**
 * Brings the reducers' runs to the driver in file order, a little at a time. So a scan can be saved
 * wherever the driver can write, and no attempt of any task ever touches the file.
 */
final class SavedScanTransfer {
  private static final int SEGMENT_BYTES = Sizes.MIB;
  private static final long FETCH_BYTES = 64 * Sizes.MIB;

  private SavedScanTransfer() {}

  /** Cuts a run into segments, each keyed by the run's number and its own. */
  static Iterator<Tuple2<Long, byte[]>> segments(int number, SortedRun run, FileChannel file) {
    return LongStream.range(0, Sizes.roundUp(run.bytes(), SEGMENT_BYTES) / SEGMENT_BYTES)
        .mapToObj(i -> new Tuple2<>((long) number << Integer.SIZE | i, read(run, i, file)))
        .iterator();
  }

  private static byte[] read(SortedRun run, long segment, FileChannel file) {
    long start = run.offset() + segment * SEGMENT_BYTES;
    byte[] bytes = new byte[(int) Math.min(SEGMENT_BYTES, run.end() - start)];
    try {
      ByteStreams.readFully(Channels.newInputStream(file.position(start)), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }

  /** The runs, end to end. */
  private static InputStream fetch(JavaPairRDD<Long, byte[]> folded, List<SortedRun> runs) {
    long[] starts = new long[runs.size() + 1];
    for (int i = 0; i < runs.size(); i++) {
      starts[i + 1] = starts[i] + runs.get(i).bytes();
    }
    Iterator<byte[]> segments =
        folded
            .filter(pair -> pair._1() >= 0)
            .repartitionAndSortWithinPartitions(new ByOffset(starts))
            .values()
            .toLocalIterator();
    return new SequenceInputStream(
        Iterators.asEnumeration(Iterators.transform(segments, ByteArrayInputStream::new)));
  }

  private static final class ByOffset extends Partitioner {
    private final long[] starts;

    ByOffset(long[] starts) {
      this.starts = starts;
    }

    @Override
    public int numPartitions() {
      return (int) (starts[starts.length - 1] / FETCH_BYTES) + 1;
    }

    @Override
    public int getPartition(Object key) {
      long both = (Long) key;
      long offset = starts[(int) (both >>> Integer.SIZE)] + (long) (int) both * SEGMENT_BYTES;
      return (int) Math.min(numPartitions() - 1, offset / FETCH_BYTES);
    }
  }

  /**
   * Writes the header, then copies the runs while checking each against its listing.
   *
   * @param runs one for each stream and each of its shards, in that order; offsets are ignored
   */
  static void write(
      OutputStream out, ScanSummary summary, List<SortedRun> runs, JavaPairRDD<Long, byte[]> folded)
      throws IOException {
    new ScanHeader(summary, runs).encode().writeTo(out);
    copyRuns(out, summary.recording(), runs, folded);
  }

  static void copyRuns(
      OutputStream out, Recording recording, List<SortedRun> runs, JavaPairRDD<Long, byte[]> folded)
      throws IOException {
    InputStream encoded = fetch(folded, runs);

    RunBuffers buffers = new RunBuffers(Sizes.MIB, recording.shapes());
    byte[] passing = new byte[Sizes.MIB];
    RunReader.Source copying =
        (into, position) -> {
          int read = encoded.read(passing, 0, Math.min(passing.length, into.remaining()));
          if (read > 0) {
            into.put(passing, 0, read);
            out.write(passing, 0, read);
          }
          return read;
        };
    for (int number = 0; number < runs.size(); number++) {
      EntryShape shape = recording.shapes().get(number / EntryShape.SHARDS);
      try (RunReader reader =
          new RunReader("the index", copying, runs.get(number), shape, buffers)) {
        // Reading the entries is what copies and checks them.
        reader.skipToEnd();
      }
    }
  }
}
