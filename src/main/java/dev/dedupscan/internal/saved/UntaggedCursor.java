package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.fold.BlockReader;
import dev.dedupscan.internal.index.EntryCursor;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Gives the entries of a scan with volumes as a scan without them would have recorded them. */
final class UntaggedCursor extends EntryCursor {
  private final EntryCursor source;
  private @Nullable BlockReader blocks;

  UntaggedCursor(EntryCursor source) {
    super(source.sizes.length);
    this.source = source;
  }

  @Override
  public boolean next() throws IOException {
    if (blocks == null) {
      blocks = new BlockReader(source, true);
    }
    if (!blocks.next()) {
      return false;
    }
    high = blocks.high();
    low = blocks.low();
    count = blocks.references();
    length = blocks.length();
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = blocks.size(codec);
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
