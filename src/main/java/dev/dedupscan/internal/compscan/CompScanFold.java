package dev.dedupscan.internal.compscan;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.figures.fold.RepeatCounts;
import dev.dedupscan.internal.figures.fold.ShardFold;
import java.io.IOException;
import java.util.Arrays;
import java.util.SortedMap;

/** The fold that applies CompScan's rules to a scan's entries. */
final class CompScanFold implements ShardFold<CompScanFold> {
  private final CompScanRun run;
  private final Recording recording;

  /** By block size, then by file, with the total last. */
  private final FileCounts[][] counts;

  private final int total;

  /** {@code files} is the number of volumes, which may be 0. */
  CompScanFold(CompScanRun run, Recording recording, int files) {
    this.run = run;
    this.recording = recording;
    this.total = files;
    this.counts = new FileCounts[run.blockSizes().size()][files + 1];
    for (FileCounts[] ofSize : counts) {
      Arrays.setAll(ofSize, file -> new FileCounts());
    }
  }

  @Override
  public void addShard(EntrySource entries, int shard) throws IOException {
    for (Recording.EntryStream stream : recording.streams()) {
      try (EntryCursor cursor = entries.open(stream.number(), shard)) {
        add(stream.cutNumber(), new BlockReader(cursor, stream));
      }
    }
  }

  @Override
  public long heapBytes() {
    return (total + 1L) * counts.length * FileCounts.BYTES;
  }

  private void add(int cut, BlockReader blocks) throws IOException {
    boolean superblocks = cut == run.superblockCut();
    int[] blockSizes = Ints.toArray(run.blockSizes());
    Block block = blocks.block;
    while (blocks.next()) {
      if (blocks.tally() != null) {
        continue;
      }
      for (int i = -1; i < block.volumeCount; i++) {
        int row = i < 0 ? total : block.volumes[i];
        long references = i < 0 ? block.references : block.volumeReferences[i];
        if (cut < counts.length) {
          counts[cut][row].addBlock(block.kind, references);
        }
        for (int size = 0; superblocks && size < counts.length; size++) {
          int compressed = block.sizes[0] + run.format().extraBytes();
          counts[size][row].addSuperblock(references, compressed, blockSizes[size]);
        }
      }
    }
  }

  @Override
  public void merge(CompScanFold other) {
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

  /** CompScan's figures at one block size, for one file or for all. Not thread-safe. */
  static final class FileCounts {

    /** About what one instance takes of the heap. */
    static final int BYTES = 256;

    long superblocks;
    long compressedBytes;
    long compressedBlocks;

    private final RepeatCounts dataRepeats = new RepeatCounts();

    /** Holes and written zeros come as two entries, but are one block. */
    private long zeroReferences;

    void addBlock(BlockKind kind, long references) {
      if (kind == BlockKind.DATA) {
        dataRepeats.add(references, 1);
      } else {
        zeroReferences += references;
      }
    }

    void addSuperblock(long references, int compressedSize, int blockSize) {
      superblocks += references;
      compressedBytes += references * compressedSize;
      compressedBlocks += references * ((compressedSize + blockSize - 1) / blockSize);
    }

    void merge(FileCounts other) {
      superblocks += other.superblocks;
      compressedBytes += other.compressedBytes;
      compressedBlocks += other.compressedBlocks;
      zeroReferences += other.zeroReferences;
      dataRepeats.merge(other.dataRepeats);
    }

    /** How many distinct blocks have each reference count. */
    SortedMap<Long, Long> repeats() {
      SortedMap<Long, Long> repeats = dataRepeats.counts();
      if (zeroReferences > 0) {
        repeats.merge(zeroReferences, 1L, Long::sum);
      }
      return repeats;
    }
  }
}
