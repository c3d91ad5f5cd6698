package dev.dedupscan.internal.store.saved;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.collect.Lists;
import com.google.common.io.ByteStreams;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.LazyFile;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.index.Tags;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.RefusedFileException;
import dev.dedupscan.internal.store.format.ScanHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * A saved scan whose header has been read and checked. It keeps no file open.
 *
 * @param checksums those of its runs
 */
public record SavedScanFile(
    Path path, ScanSummary summary, List<Integer> checksums, Entries entries) {
  /** Opens its runs. */
  public interface Entries {
    EntryCursor open(int stream, int shard, RunBuffers buffers) throws IOException;
  }

  public static SavedScanFile open(Path path, FileOpener disk) throws IOException {
    String fault = Files.exists(path) ? "is not a regular file" : "does not exist";
    require(Files.isRegularFile(path), "%s %s; name a file made by scan --save", path, fault);
    try {
      ScanHeader header = ScanHeader.read(path.toString(), disk.bytesOf(path));
      checkRest(path, header);
      ScanSummary scan = header.scan();
      TotalsCheck totals = new TotalsCheck(path, scan);
      List<Recording.EntryStream> streams = scan.recording().streams();
      return new SavedScanFile(
          path,
          scan,
          Lists.transform(header.runs(), SortedRun::checksum),
          (stream, shard, buffers) -> {
            SortedRun run = header.runs().get(stream * EntryShape.SHARDS + shard);
            return new CheckedCursor(
                new LazyFile(disk, path).reader(run, streams.get(stream).shape(), buffers),
                path,
                scan,
                totals,
                streams.get(stream),
                shard);
          });
    } catch (RefusedFileException e) {
      throw e;
    } catch (IOException e) {
      throw Failures.explain("cannot read " + path, e, "Check the file and its permissions.");
    }
  }

  /** A scan that has just been made, as if it had been saved. */
  public static SavedScanFile ofNew(ScanSummary summary, EntrySource entries) {
    return new SavedScanFile(Path.of("this scan"), summary, List.of(), new Unsaved(entries));
  }

  private record Unsaved(EntrySource source) implements Entries {
    @Override
    public EntryCursor open(int stream, int shard, RunBuffers buffers) throws IOException {
      return source.open(stream, shard);
    }
  }

  private static void checkRest(Path path, ScanHeader header) throws IOException {
    long size = Files.size(path);
    long length =
        header.runs().get(header.runs().size() - 1).end()
            + header.scan().catalogs().stream().mapToLong(Catalog::bytes).sum();
    if (size != length) {
      String change = size < length ? "it is truncated to " : "it has grown to ";
      throw new DamagedFileException(path.toString(), change + size + " bytes from " + length);
    }
    for (Catalog catalog : header.scan().catalogs()) {
      try (CheckedInputStream in =
          new CheckedInputStream(catalog.source().openStream(), new CRC32C())) {
        ByteStreams.exhaust(in);
        if ((int) in.getChecksum().getValue() != catalog.checksum()) {
          throw new DamagedFileException(
              path.toString(), "its catalogue does not match its checksum");
        }
      }
    }
  }

  /** Whether both hold just the same entries. */
  boolean sameEntries(SavedScanFile other) {
    return checksums.equals(other.checksums);
  }

  /** Its path and label, for messages. */
  String describe() {
    return path + " (" + summary.scans().get(0).origin().label() + ")";
  }

  public Recording recording() {
    return summary.recording();
  }

  public EntrySource entries(RunBuffers buffers) {
    return entries instanceof Unsaved unsaved
        ? unsaved.source
        : (stream, shard) -> entries.open(stream, shard, buffers);
  }

  EntryCursor open(Recording.EntryStream stream, int shard, RunBuffers buffers) throws IOException {
    return entries.open(stream.number(), shard, buffers);
  }

  /** Refuses entries that no scan could have made, which a checksum cannot show. */
  private static final class CheckedCursor extends EntryCursor.Filter {
    private final Path path;
    private final TotalsCheck totals;
    private final Recording.EntryStream stream;
    private final int shard;
    private final int volumes;
    private final int leastSize;
    private final long[] sums = TotalsCheck.newSums();
    private boolean first = true;

    CheckedCursor(
        EntryCursor source,
        Path path,
        ScanSummary scan,
        TotalsCheck totals,
        Recording.EntryStream stream,
        int shard) {
      super(source);
      this.path = path;
      this.totals = totals;
      this.stream = stream;
      this.shard = shard;
      volumes = scan.volumeCount();
      leastSize = scan.recording().sampling().isExact() ? 1 : 0;
    }

    @Override
    public boolean next() throws IOException {
      if (!source.next()) {
        if (stream.holds() == Recording.Holds.BLOCKS) {
          totals.endShard(stream.cutNumber(), shard, sums);
        }
        return false;
      }
      boolean sound =
          (first || compareKeys(source) < 0) && EntryShape.shardOf(source.high) == shard;
      first = false;
      takeEntryAndSizes(source);
      int blockSize = stream.cut().blockSize();
      sound &= count > 0 && count <= Long.MAX_VALUE / Math.max(1, length);
      sound &= length > 0 && length <= blockSize && level >= 0 && level <= Long.SIZE;
      sound &=
          stream.shape().tags() == Tags.VOLUMES
              ? volume >= 0 && volume < volumes
              : volume == 0 && !alias;
      for (int size : sizes) {
        sound &=
            size < 2 * blockSize
                && (size >= leastSize || (size == 0 && Tally.of(high, low) != null));
      }
      if (!sound) {
        throw new DamagedFileException(path.toString(), "it holds an impossible entry");
      }
      if (stream.holds() == Recording.Holds.BLOCKS && !alias) {
        totals.add(sums, this);
      }
      return true;
    }
  }
}
