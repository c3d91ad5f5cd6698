package dev.dedupscan.internal.core.catalog;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.View;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import java.util.function.Consumer;

/**
 * Takes what the walk and the readers learn of each file. By default it keeps nothing. Thread-safe.
 */
public interface Cataloguer {
  Cataloguer NONE = new Cataloguer() {};

  /**
   * A row as a walk finds it.
   *
   * @param key tells it from all other rows, in every run of the scan
   * @param file is the same for all names of its file, or 0 if the storage cannot tell
   * @param alias whether another of those names is the one that is read
   */
  record Found(FileRow row, long key, long device, long file, boolean alias) {}

  /** The {@link Found#file} of a row, given its file's number on its device. */
  static long fileOf(long number, FileRow row) {
    return SplitMix.of(
        SplitMix.of(number, row.modifiedNanos), row.view() == View.OWN_BYTES ? 1 : 0);
  }

  default boolean keepsRows() {
    return false;
  }

  /**
   * Adds a row, unless an earlier run has. Returns the volume for its entries.
   *
   * @param mayRepeat whether this run may ask for it again
   */
  default int add(Found found, boolean mayRepeat) throws IOException {
    return 0;
  }

  /** Adds a folder or a base, which has no entries. */
  default void list(FileRow row) throws IOException {}

  /** Adds to the bytes that all cuts together have counted of a file, and to its digest. */
  default void count(int volume, long bytes, long digestHigh, long digestLow) throws IOException {}

  /** Keeps findings with a file, for a rescan that does not read it. A repeat is ignored. */
  default void note(int volume, Consumer<Findings> found) {}

  /** Says that a file has been read as an archive, as far as it can be. */
  default void opened(int volume, Findings found) throws IOException {}

  /** Says that a file changed while it was read. */
  default void changed(int volume) {}

  /** Says where the data of a file lies, if all of it is shared through reflinks. */
  default void reflinked(long device, long file, long extents) throws IOException {}

  /** Whether the scan that a rescan starts from read this very file as a plain one. */
  default boolean knowsAsPlain(FileRow row) throws IOException {
    return false;
  }

  /** Whether that scan learned this of a share. */
  default boolean knowsOfShare(long fact) {
    return false;
  }

  default void learnOfShare(long fact) {}
}
