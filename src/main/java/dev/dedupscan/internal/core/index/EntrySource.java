package dev.dedupscan.internal.core.index;

import java.io.IOException;

/** The sorted streams of a scan, live or saved. Different shards may be read at once. */
@FunctionalInterface
public interface EntrySource {
  EntryCursor open(int stream, int shard) throws IOException;
}
