package dev.dedupscan.internal.content;

import dev.dedupscan.internal.os.FileInfo;
import java.io.IOException;

/**
 * One thing to be cut into blocks from its offset 0: a file, device, stream or virtual disk.
 *
 * @param name how reports and messages call it
 * @param place a 64-bit hash of where it is, the same in every run and from any working directory
 * @param info its size is the number of bytes that the opener will yield
 * @param volume an id from {@link VolumeNames}, or 0 in a scan without volumes
 * @param repeat whether another volume has already brought it into the totals
 */
public record Input(
    String name, long place, FileInfo info, int volume, boolean repeat, Opener opener) {

  /** Stands for a volume that is just this input, until {@link VolumeNames#numbering} has it. */
  public static final int OWN_VOLUME = -1;

  /** Opens the input on a reader thread. */
  @FunctionalInterface
  public interface Opener {
    Content open() throws IOException;
  }

  public boolean isStream() {
    return info.size() == FileInfo.UNKNOWN_SIZE;
  }
}
