package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.scratch.KeyTable;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.util.PathHash;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Remembers which files and directories a walk has met, and for which volumes. */
final class VisitedFiles implements Closeable {
  /** The scope of a walk without volumes. Any other scope is the hash of a volume's name. */
  static final long WHOLE_SCAN = 0;

  private final KeyTable table;

  enum Seen {
    FIRST,
    FIRST_IN_SCOPE,
    AGAIN
  }

  VisitedFiles(ScratchSpace scratch) {
    table = new KeyTable(scratch);
  }

  Seen see(FileInfo.@Nullable Identity identity, long scope) throws IOException {
    if (identity == null) {
      return Seen.FIRST;
    }
    // The identity's own entry holds the first scope, so only further scopes take more entries.
    long mark = scope >>> 1;
    long first = table.get(identity.device(), identity.inode());
    if (first == KeyTable.ABSENT) {
      table.put(identity.device(), identity.inode(), mark);
      return Seen.FIRST;
    }
    return first != mark && isNew(identity, scope) ? Seen.FIRST_IN_SCOPE : Seen.AGAIN;
  }

  /** Whether a directory is met for the first time by the route that this hash stands for. */
  boolean isNewRoute(FileInfo.@Nullable Identity identity, long route) throws IOException {
    return identity == null || isNew(identity, route);
  }

  private boolean isNew(FileInfo.Identity identity, long context) throws IOException {
    return table.put(PathHash.append(context, identity.device()), identity.inode(), 0)
        == KeyTable.ABSENT;
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
