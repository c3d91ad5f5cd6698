package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.source.content.Content;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** A file system, as far as a scan needs it. */
interface Storage {
  /** Looks up an argument, following links. */
  FileEntry resolve(URI uri) throws IOException;

  Children list(FileEntry directory) throws IOException;

  /**
   * Opens a file to read the range from {@code from} to {@code to}.
   *
   * @param overhang how far a read may run into the next one, and the last past the range
   */
  Content open(FileEntry file, long from, long to, int overhang) throws IOException;

  /** The entries of one directory, fetched as they are needed. */
  interface Children extends Closeable {
    /** The next entry, or null at the end. */
    @Nullable Child next() throws IOException;
  }

  /** An entry that is known by name, so that an excluded one need never be looked at. */
  record Child(String name, String real, LookUp lookUp) {}

  /** Finds out the rest about a {@link Child}, without following a link. */
  interface LookUp {
    FileEntry entry() throws IOException;
  }
}
