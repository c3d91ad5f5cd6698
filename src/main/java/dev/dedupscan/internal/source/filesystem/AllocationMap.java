package dev.dedupscan.internal.source.filesystem;

import dev.dedupscan.internal.core.input.Content;
import java.io.IOException;

/**
 * The record of free space that a file system keeps. It is divided into <i>groups</i>, each of
 * which can be checked by itself. Immutable, and holds no file open: calls are given the file
 * system's bytes.
 */
interface AllocationMap {
  /** The bytes that it covers, from offset 0. */
  long size();

  /** False if it is mounted or was not unmounted, so that its journal may be ahead of the map. */
  boolean isClean();

  /** Where the group that holds this offset ends. */
  long groupEnd(long offset);

  /** Reads and checks the part of the map that holds this offset. It lies within one group. */
  Window window(Content bytes, long offset) throws IOException;

  /** Checks the group that starts here, and returns its free bytes. */
  default long countFree(Content bytes, long start) throws IOException {
    return window(bytes, start).freeBytes();
  }
}
