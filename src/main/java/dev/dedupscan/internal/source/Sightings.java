package dev.dedupscan.internal.source;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Remembers which files and directories a walk has met, and for which volumes. */
final class Sightings implements Closeable {
  /** The scope of a walk without volumes. Any other scope is the hash of a volume's name. */
  static final long WHOLE_SCAN = 0;

  private final KeyTable table;

  enum Sighting {
    FIRST,
    FIRST_IN_SCOPE,
    AGAIN
  }

  Sightings(Scratch scratch) {
    table = new KeyTable(scratch);
  }

  Sighting see(FileInfo.@Nullable Identity identity, long scope) throws IOException {
    if (identity == null) {
      return Sighting.FIRST;
    }
    // The identity's own entry holds the first scope, so only further scopes take more entries.
    long mark = scope >>> 1;
    long first = table.get(identity.device(), identity.inode());
    if (first == -1) {
      table.put(identity.device(), identity.inode(), mark);
      return Sighting.FIRST;
    }
    return first != mark
            && table.put(Hashes.append(scope, identity.device()), identity.inode(), mark) == -1
        ? Sighting.FIRST_IN_SCOPE
        : Sighting.AGAIN;
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
