package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives the entries of a scan with volumes as a scan without them would have recorded them. */
final class UntaggedCursor extends EntryCursor.Filter {

  private @Nullable BlockReader blocks;

  private final ScanPlan.EntryStream stream;

  UntaggedCursor(EntryCursor source, ScanPlan.EntryStream stream) {
    super(source);
    this.stream = stream;
  }

  @Override
  public boolean next() throws IOException {
    if (blocks == null) {
      blocks = new BlockReader(source, stream);
    }
    if (!blocks.next()) {
      return false;
    }
    high = blocks.high;
    low = blocks.low;
    count = blocks.block.references;
    length = blocks.block.length;
    System.arraycopy(blocks.block.sizes, 0, sizes, 0, sizes.length);
    return true;
  }
}
