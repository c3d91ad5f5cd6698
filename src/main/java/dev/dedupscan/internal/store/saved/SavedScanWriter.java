package dev.dedupscan.internal.store.saved;

import com.google.common.io.MoreFiles;
import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.RunWriter;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.index.StoredRuns;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.ProgressCounter;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.ForeignFileException;
import dev.dedupscan.internal.core.util.OutputKind;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.store.format.Envelope;
import dev.dedupscan.internal.store.format.ScanHeader;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Writes a saved scan. It merges twice, first only to learn each run's length: then shards can be
 * written in parallel, each to its final place, with no temporary copy.
 */
public final class SavedScanWriter {
  public static final OutputKind KIND = Envelope.SAVED_SCAN.kind();

  private SavedScanWriter() {}

  public static void write(
      Path path,
      ScanSummary summary,
      EntrySource entries,
      Budget budget,
      FileOpener disk,
      ScanListener listener)
      throws IOException {
    int runCount = summary.recording().runCount();
    RunBuffers buffers = new RunBuffers(budget.runBufferBytes(), summary.recording().shapes());
    ProgressCounter steps = new ProgressCounter(Progress.Phase.SAVING, 2L * runCount, listener);
    SortedRun[] runs = new SortedRun[runCount];
    Threads.runAll(
        budget.threads(),
        runCount,
        (thread, number) -> {
          runs[number] =
              entries instanceof StoredRuns stored
                  ? stored.run(number)
                  : copy(entries, number, SavedScanWriter::discard, 0, buffers);
          steps.step();
        });
    Envelope.Sealed envelope = new ScanHeader(summary, List.of(runs)).encode();
    List<SortedRun> placed = SortedRun.endToEnd(envelope.size(), List.of(runs));
    try (AtomicFile file = new AtomicFile(path, KIND, disk)) {
      envelope.writeTo(Channels.newOutputStream(file.channel()));
      Threads.runAll(
          budget.threads(),
          runCount,
          (thread, number) -> {
            SortedRun expected = placed.get(number);
            SortedRun run =
                copy(entries, number, file.channel()::write, expected.offset(), buffers);
            if (!run.equals(expected)) {
              throw new IOException("the index changed while it was being saved");
            }
            steps.step();
          });
      OutputStream rest =
          Channels.newOutputStream(file.channel().position(placed.get(runCount - 1).end()));
      for (Catalog catalog : summary.catalogs()) {
        catalog.source().copyTo(rest);
      }
      file.commit();
    } catch (ForeignFileException | DamagedFileException e) {
      throw e;
    } catch (IOException e) {
      throw Failures.explain(
          "cannot save to " + path,
          e,
          "Any earlier file is unchanged; free some space or choose another disk.");
    }
  }

  /** Whether a file begins like a saved scan. */
  public static boolean hasWritten(Path file) throws IOException {
    return Files.isRegularFile(file)
        && Files.isReadable(file)
        && KIND.recognizer().recognises(MoreFiles.asByteSource(file));
  }

  private static SortedRun copy(
      EntrySource entries, int number, RunWriter.Output output, long offset, RunBuffers buffers)
      throws IOException {
    if (entries instanceof StoredRuns stored) {
      return stored.copy(number, output, offset);
    }
    try (EntryCursor cursor =
        entries.open(number / EntryShape.SHARDS, number % EntryShape.SHARDS)) {
      return RunWriter.write(cursor, output, offset, buffers);
    }
  }

  private static int discard(ByteBuffer bytes, long unusedPosition) {
    int length = bytes.remaining();
    bytes.position(bytes.limit());
    return length;
  }
}
