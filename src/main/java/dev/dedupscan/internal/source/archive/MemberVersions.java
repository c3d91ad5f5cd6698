package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * The names that one archive has held so far. Where a name comes again, unpacking keeps only its
 * last version.
 */
final class MemberVersions implements Closeable {
  // The second half of a key in the table.
  private static final long COUNT_OF_NAME = 0;
  private static final long FATE_OF_VERSION = 1;

  private static final long REPLACED = 0;
  private static final long HARD_LINKED = 1;

  private final KeyTable table;

  MemberVersions(ScratchSpace scratch) {
    table = new KeyTable(scratch);
  }

  private static long hashOf(List<String> names) {
    return SplitMix.of(String.join("/", names));
  }

  boolean contains(List<String> names) throws IOException {
    return table.get(hashOf(names), COUNT_OF_NAME) != KeyTable.ABSENT;
  }

  /** Adds a version of a name, which replaces the one before unless a hard link keeps that. */
  void add(List<String> names) throws IOException {
    long earlier = Math.max(0, table.get(hashOf(names), COUNT_OF_NAME));
    if (earlier > 0 && table.get(keyOf(names), FATE_OF_VERSION) != HARD_LINKED) {
      table.put(keyOf(names), FATE_OF_VERSION, REPLACED);
    }
    table.put(hashOf(names), COUNT_OF_NAME, earlier + 1);
  }

  void linkTo(List<String> names) throws IOException {
    table.put(keyOf(names), FATE_OF_VERSION, HARD_LINKED);
  }

  /** A hash of the name's latest version, which is the same whenever the archive is read. */
  long keyOf(List<String> names) throws IOException {
    return SplitMix.of(hashOf(names), table.get(hashOf(names), COUNT_OF_NAME));
  }

  boolean isReplaced(long key) throws IOException {
    return table.get(key, FATE_OF_VERSION) == REPLACED;
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
