package dev.dedupscan.internal.compscan;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.ProgressCounter;
import dev.dedupscan.internal.util.Parallel;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.Arrays;

/** The fold that applies CompScan's rules to a scan's entries. */
final class CompScanFold {
  private final CompScanRun job;

  /** By block size, then by file, with the total last. */
  private final FileCounts[][] counts;

  private final int total;

  private CompScanFold(CompScanRun job, int files) {
    this.job = job;
    this.total = files;
    this.counts = new FileCounts[job.blockSizes().size()][files + 1];
    for (FileCounts[] ofSize : counts) {
      Arrays.setAll(ofSize, file -> new FileCounts());
    }
  }

  /** Reads all shards. {@code files} is the number of volumes, which may be 0. */
  static CompScanFold of(
      CompScanRun job, int files, EntrySource entries, int threads, ScanListener listener)
      throws IOException {
    long bytesEach = (files + 1L) * job.blockSizes().size() * FileCounts.BYTES;
    long fitting = Math.max(1, Runtime.getRuntime().maxMemory() / 4 / bytesEach);
    CompScanFold[] parts =
        new CompScanFold[(int) Math.min(Math.min(threads, EntryShape.SHARDS), fitting)];
    Arrays.setAll(parts, thread -> new CompScanFold(job, files));
    int streams = job.plan().streams();
    ProgressCounter steps =
        new ProgressCounter(Progress.Phase.MERGING, EntryShape.SHARDS, listener);
    Parallel.run(
        parts.length,
        EntryShape.SHARDS,
        (thread, shard) -> {
          for (int stream = 0; stream < streams; stream++) {
            try (EntryCursor cursor = entries.open(stream, shard)) {
              parts[thread].add(stream, new BlockReader(cursor, job.mode().perFile()));
            }
          }
          steps.step();
        });
    for (int thread = 1; thread < parts.length; thread++) {
      parts[0].merge(parts[thread]);
    }
    return parts[0];
  }

  private void add(int stream, BlockReader blocks) throws IOException {
    boolean superblocks = stream == job.superblockStream();
    int[] blockSizes = Ints.toArray(job.blockSizes());
    while (blocks.next()) {
      if (blocks.tally() != null) {
        continue;
      }
      for (int i = -1; i < blocks.volumeCount(); i++) {
        int row = i < 0 ? total : blocks.volume(i);
        long references = i < 0 ? blocks.references() : blocks.volumeReferences(i);
        if (stream < counts.length) {
          counts[stream][row].addBlock(blocks.kind(), references);
        }
        for (int size = 0; superblocks && size < counts.length; size++) {
          int compressed = blocks.size(0) + job.format().extraBytes();
          counts[size][row].addSuperblock(references, compressed, blockSizes[size]);
        }
      }
    }
  }

  private void merge(CompScanFold other) {
    for (int size = 0; size < counts.length; size++) {
      for (int row = 0; row <= total; row++) {
        counts[size][row].merge(other.counts[size][row]);
      }
    }
  }

  FileCounts ofFile(int size, int file) {
    return counts[size][file];
  }

  FileCounts total(int size) {
    return counts[size][total];
  }
}
