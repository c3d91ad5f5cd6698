package dev.dedupscan.internal.index;

import java.io.Serializable;

/**
 * Where one sorted run lies in its file.
 *
 * @param checksum that of its last frame, which vouches for all before it
 */
public record Run(long offset, long bytes, long entries, int checksum) implements Serializable {
  public long end() {
    return offset + bytes;
  }
}
