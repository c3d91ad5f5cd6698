package dev.dedupscan.internal.saved;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.format.Envelope;
import dev.dedupscan.internal.format.SavedHeader;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.index.RunBuffers;
import dev.dedupscan.internal.index.RunReader;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** Writes a saved scan from front to back, out of runs that were encoded elsewhere. */
public final class SavedScanStream {
  private SavedScanStream() {}

  /**
   * Writes the header, then copies the runs while checking each against its listing.
   *
   * @param runs one for each stream and each of its shards, in that order; offsets are ignored
   * @param encoded the bytes of those runs, end to end
   */
  public static void write(
      OutputStream out, ScanSummary summary, List<Run> runs, InputStream encoded)
      throws IOException {
    List<List<SavedHeader.Extent>> extents = new ArrayList<>();
    for (List<Run> stream : Lists.partition(runs, EntryShape.SHARDS)) {
      extents.add(Lists.transform(stream, SavedHeader.Extent::of));
    }
    out.write(Envelope.SAVED_SCAN.wrap(new SavedHeader(summary, extents)));

    RunBuffers buffers = new RunBuffers(Sizes.MIB, summary.plan().shapes());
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
      int codecs = summary.plan().cutOf(number / EntryShape.SHARDS).codecs().size();
      try (RunReader reader =
          new RunReader("the index", copying, runs.get(number), codecs, buffers)) {
        while (reader.next()) {
          // Reading is what copies and checks.
        }
      }
    }
  }
}
