package dev.dedupscan.internal.core.index;

import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Entries that lie in scratch files as the runs of a saved scan do. They are quick to read again,
 * and are saved by copying their bytes.
 */
public final class StoredRuns implements EntrySource {
  private final List<EntryShape> shapes;
  private final RunBuffers buffers;
  private final Path[] files;
  private final SortedRun[] runs;

  /** Takes runs that lie end to end in one file. */
  public StoredRuns(
      List<EntryShape> shapes, RunBuffers buffers, Path file, List<SortedRun> inOrder) {
    this(shapes, buffers);
    Arrays.fill(files, file);
    SortedRun.endToEnd(0, inOrder).toArray(runs);
  }

  private StoredRuns(List<EntryShape> shapes, RunBuffers buffers) {
    this.shapes = shapes;
    this.buffers = buffers;
    files = new Path[shapes.size() * EntryShape.SHARDS];
    runs = new SortedRun[files.length];
  }

  /**
   * Reads all entries once, into a file for each thread. {@code afterRun} is called as each run
   * ends.
   */
  public static StoredRuns of(
      EntrySource entries,
      List<EntryShape> shapes,
      RunBuffers buffers,
      int threads,
      RunStore.Directory home,
      Runnable afterRun)
      throws IOException {
    StoredRuns stored = new StoredRuns(shapes, buffers);
    Path[] own = new Path[threads];
    long[] ends = new long[threads];
    Threads.runAll(
        threads,
        stored.runs.length,
        (thread, number) -> {
          own[thread] = own[thread] == null ? home.newFile() : own[thread];
          try (EntryCursor cursor =
                  entries.open(number / EntryShape.SHARDS, number % EntryShape.SHARDS);
              LazyFile file = new LazyFile(FileOpener.REAL, own[thread])) {
            stored.runs[number] = RunWriter.write(cursor, file, ends[thread], buffers);
          }
          stored.files[number] = own[thread];
          ends[thread] = stored.runs[number].end();
          afterRun.run();
        });
    return stored;
  }

  public SortedRun run(int number) {
    return runs[number];
  }

  @Override
  public EntryCursor open(int stream, int shard) {
    int number = stream * EntryShape.SHARDS + shard;
    return new LazyFile(FileOpener.REAL, files[number])
        .reader(runs[number], shapes.get(stream), buffers);
  }

  /** Copies a run's bytes to an offset, and returns the run as it lies there. */
  public SortedRun copy(int number, RunWriter.Output output, long offset) throws IOException {
    SortedRun run = runs[number];
    byte[] buffer = buffers.bytes.take();
    try (LazyFile file = new LazyFile(FileOpener.REAL, files[number])) {
      for (long done = 0; done < run.bytes(); ) {
        ByteBuffer bytes =
            ByteBuffer.wrap(buffer, 0, (int) Math.min(buffer.length, run.bytes() - done));
        if (file.read(bytes, run.offset() + done) < 0) {
          throw new DamagedFileException(files[number].toString(), "it is cut short");
        }
        for (bytes.flip(); bytes.hasRemaining(); ) {
          done += output.write(bytes, offset + done);
        }
      }
    }
    buffers.bytes.give(buffer);
    return new SortedRun(offset, run.bytes(), run.entries(), run.checksum());
  }
}
