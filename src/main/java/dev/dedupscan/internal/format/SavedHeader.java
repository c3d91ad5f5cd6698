package dev.dedupscan.internal.format;

import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.model.VolumeNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The JSON at the head of a saved scan. The names of these components, and of all that they hold,
 * are part of the file format.
 *
 * @param runs for each stream and each of its shards, the run that follows the header, in that
 *     order
 */
public record SavedHeader(ScanSummary scan, List<List<Extent>> runs) {
  public SavedHeader {
    HeaderChecks.check(scan);
    if (runs.size() != scan.plan().streams()
        || scan.parts().isEmpty()
        || scan.volumeCount() > VolumeNames.LIMIT) {
      throw new IllegalArgumentException("wrong number of streams, scans or volumes");
    }
    for (List<Extent> shards : runs) {
      if (List.copyOf(shards).size() != EntryShape.SHARDS) {
        throw new IllegalArgumentException("wrong number of shards");
      }
    }
  }

  /** A run without its offset, which follows from those before it. */
  public record Extent(long bytes, long entries, long checksum) {
    private static final long LIMIT = 1L << 47;

    public Extent {
      Objects.checkIndex(bytes, LIMIT);
      Objects.checkIndex(entries, LIMIT);
    }

    public static Extent of(Run run) {
      return new Extent(run.bytes(), run.entries(), Integer.toUnsignedLong(run.checksum()));
    }
  }

  /** Every run, in file order, given where the first begins. */
  public List<Run> placeRuns(long start) {
    List<Run> placed = new ArrayList<>();
    long offset = start;
    for (List<Extent> shards : runs) {
      for (Extent extent : shards) {
        placed.add(new Run(offset, extent.bytes, extent.entries, (int) extent.checksum));
        offset += extent.bytes;
      }
    }
    return placed;
  }
}
