package dev.dedupscan.internal.saved;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.format.ScanHeader;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.LazyFile;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.index.RunBuffers;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.RefusedFileException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** A saved scan whose header has been read and checked. It keeps no file open. */
record SavedScanFile(
    Path path, FileOpener disk, ScanSummary summary, List<Run> runs, TotalsCheck totals) {
  static SavedScanFile open(Path path, FileOpener disk) throws IOException {
    String fault = Files.exists(path) ? "is not a regular file" : "does not exist";
    require(Files.isRegularFile(path), "%s %s; name a file made by scan --save", path, fault);
    try (FileChannel file = disk.open(path, StandardOpenOption.READ)) {
      ScanHeader header = ScanHeader.read(path.toString(), file);
      List<Run> runs = header.runs();
      long length = runs.get(runs.size() - 1).end();
      if (file.size() != length) {
        String change = file.size() < length ? "it is truncated to " : "it has grown to ";
        throw new DamagedFileException(
            path.toString(), change + file.size() + " bytes from " + length);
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
    return Lists.transform(runs, Run::checksum).equals(Lists.transform(other.runs, Run::checksum));
  }

  ScanPlan plan() {
    return summary.plan();
  }

  EntryCursor open(ScanPlan.EntryStream stream, int shard, RunBuffers buffers) {
    Run run = runs.get(stream.number() * EntryShape.SHARDS + shard);
    EntryCursor entries = new LazyFile(disk, path).reader(run, stream.shape(), buffers);
    return new CheckedCursor(entries, this, stream, shard);
  }
}
