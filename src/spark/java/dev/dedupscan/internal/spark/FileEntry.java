package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.os.FileInfo;
import java.io.Serializable;
import java.net.URI;

/**
 * One entry of a file system.
 *
 * @param name its last name, as reports show it
 * @param real its absolute path, as reports show it
 * @param modified in the file system's own unit
 * @param identity equal for two entries exactly when they are the same file
 * @param pathHash a hash of where it is, as in {@link Input#pathHash}
 * @param inode what stands for it in {@link FileMarks}
 * @param hardLinked whether other names may lead to it
 */
record FileEntry(
    FileInfo.Type type,
    URI uri,
    String name,
    String real,
    long size,
    long modified,
    String identity,
    long pathHash,
    long inode,
    boolean hardLinked)
    implements Serializable {

  boolean isDirectory() {
    return type == FileInfo.Type.DIRECTORY;
  }

  /** The same for all names of a file, and unchanged when it is written to. */
  long taskKey() {
    return hardLinked ? SplitMix.of(inode, 0) : SplitMix.of(identity);
  }
}
