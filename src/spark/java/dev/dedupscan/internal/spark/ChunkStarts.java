package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import java.io.IOException;
import java.util.List;

/**
 * Works out where a task's range joins a cut that ends at holes. Without this, each task would read
 * its file from the start to find out.
 */
record ChunkStarts(List<Cut> cuts) implements ReadProgress {
  private static final int SECTOR = Chunking.AtHoles.SECTOR;

  @Override
  public ChunkStart chunkStart(Input input, int cut, long offset) {
    if (!(cuts.get(cut).chunking() instanceof Chunking.AtHoles holes)) {
      return ChunkStart.FIRST;
    }
    try (Content content = input.opener().open()) {
      long start = dataStart(content, offset);
      if (holes.objectSize() > 0) {
        start = Math.max(start, offset - offset % holes.objectSize());
      }
      return new ChunkStart(offset - (offset - start) % cuts.get(cut).blockSize(), true);
    } catch (IOException reportedByItsReader) {
      return new ChunkStart(offset, true);
    }
  }

  /** Where the data that goes on at this offset begins; the offset itself in a hole. */
  private static long dataStart(Content content, long offset) throws IOException {
    long low = 0;
    long high = offset / SECTOR;
    while (low < high) {
      long middle = (low + high) / 2;
      if (content.nextHole(middle * SECTOR) > offset) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low * SECTOR;
  }
}
