package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Zeros;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A disk as it is, which counts what its free space holds besides zeros as that is read. */
final class DeletedDataCounter extends Content.Forwarding {
  /** Zeros count only in whole blocks of this size, whatever the scan's own block sizes are. */
  private static final int BLOCK = 4096;

  private final FreeSpaceFinder space;
  private final long id;
  private final String path;

  DeletedDataCounter(Content disk, FreeSpaceFinder space, long id, String path) {
    super(disk);
    this.space = space;
    this.id = id;
    this.path = path;
  }

  @Override
  public @Nullable Consumer<Findings> examine(ByteBuffer bytes, int index, long from, long to) {
    List<FoundFileSystem> sums = new ArrayList<>();
    FreeSpaceFinder.Span span = new FreeSpaceFinder.Span();
    FoundFileSystem current = null;
    long deleted = 0;
    for (long start = from; start < to; start = span.end) {
      space.find(start, span);
      if (span.freeIn == null) {
        continue;
      }
      if (deleted > 0 && !span.freeIn.equals(current)) {
        sums.add(Objects.requireNonNull(current).withDeleted(deleted));
        deleted = 0;
      }
      current = span.freeIn;
      for (long at = start; at < Math.min(to, span.end); at = (at | BLOCK - 1) + 1) {
        int length = (int) (Math.min(Math.min(to, span.end), (at | BLOCK - 1) + 1) - at);
        deleted += Zeros.all(bytes, index + (int) (at - from), length) ? 0 : length;
      }
    }
    if (deleted > 0) {
      sums.add(Objects.requireNonNull(current).withDeleted(deleted));
    }
    return sums.isEmpty() ? null : findings -> findings.disk(new FoundDisk(id, path, sums));
  }
}
