package dev.dedupscan.internal.store.saved;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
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

/** A saved scan whose header has been read and checked. It keeps no file open. */
record SavedScanFile(
    Path path, FileOpener disk, ScanSummary summary, List<SortedRun> runs, TotalsCheck totals) {
  static SavedScanFile open(Path path, FileOpener disk) throws IOException {
    String fault = Files.exists(path) ? "is not a regular file" : "does not exist";
    require(Files.isRegularFile(path), "%s %s; name a file made by scan --save", path, fault);
    try {
      ScanHeader header = ScanHeader.read(path.toString(), disk.bytesOf(path));
      long size = Files.size(path);
      List<SortedRun> runs = header.runs();
      long length = runs.get(runs.size() - 1).end();
      if (size != length) {
        String change = size < length ? "it is truncated to " : "it has grown to ";
        throw new DamagedFileException(path.toString(), change + size + " bytes from " + length);
      }
      return new SavedScanFile(
          path, disk, header.scan(), runs, new TotalsCheck(path, header.scan()));
    } catch (RefusedFileException e) {
      throw e;
    } catch (IOException e) {
      throw Failures.explain("cannot read " + path, e, "Check the file and its permissions.");
    }
  }

  /** Whether both hold just the same entries. */
  boolean sameEntries(SavedScanFile other) {
    return Lists.transform(runs, SortedRun::checksum)
        .equals(Lists.transform(other.runs, SortedRun::checksum));
  }

  /** Its path and label, for messages. */
  String describe() {
    return path + " (" + summary.scans().get(0).origin().label() + ")";
  }

  Recording recording() {
    return summary.recording();
  }

  EntryCursor open(Recording.EntryStream stream, int shard, RunBuffers buffers) {
    SortedRun run = runs.get(stream.number() * EntryShape.SHARDS + shard);
    EntryCursor entries = new LazyFile(disk, path).reader(run, stream.shape(), buffers);
    return new CheckedCursor(entries, this, stream, shard);
  }

  /** Refuses entries that no scan could have made, which a checksum cannot show. */
  private static final class CheckedCursor extends EntryCursor.Filter {
    private final SavedScanFile file;
    private final Recording.EntryStream stream;
    private final int shard;
    private final int volumes;
    private final int leastSize;
    private final long[] sums = TotalsCheck.newSums();
    private boolean first = true;

    CheckedCursor(EntryCursor source, SavedScanFile file, Recording.EntryStream stream, int shard) {
      super(source);
      this.file = file;
      this.stream = stream;
      this.shard = shard;
      volumes = file.summary().volumeCount();
      leastSize = file.recording().sampling().isExact() ? 1 : 0;
    }

    @Override
    public boolean next() throws IOException {
      if (!source.next()) {
        if (stream.holds() == Recording.Holds.BLOCKS) {
          file.totals().endShard(stream.cutNumber(), shard, sums);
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
        throw new DamagedFileException(file.path().toString(), "it holds an impossible entry");
      }
      if (stream.holds() == Recording.Holds.BLOCKS && !alias) {
        file.totals().add(sums, this);
      }
      return true;
    }
  }
}
