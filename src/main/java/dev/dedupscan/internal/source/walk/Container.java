package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.input.Input;
import java.io.IOException;

/**
 * A kind of input that holds others: a disk image, an archive or a partitioned disk. Each file
 * passes through all containers in turn, and what comes out of the last is counted.
 */
public interface Container {
  /**
   * Whether {@link #open} has to read the file. That may take long or hang, so it is then done on a
   * thread of the file's device, where it holds up no other file.
   */
  boolean mustRead(FoundFile file) throws IOException;

  /**
   * Gives {@code next} the inputs inside one input of the file, or that input itself if it is no
   * container of this kind. A fault in it becomes a finding.
   */
  void open(FoundFile file, Input input, Input.Sink next) throws IOException;
}
