package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.StreamSink;
import java.io.IOException;

/** Takes the members of archives, which can be read only in order. Thread-safe. */
public interface MemberSink {
  /** Opens the stream to which all the bytes of a member must be written. */
  interface Opener {
    StreamSink open(Input member) throws IOException;
  }

  /** Reads some members of an archive once more. */
  interface Replay {
    void writeTo(Opener members) throws IOException;
  }

  /** How many archives the memory budget allows to be unpacked at once. */
  int archivesAtOnce();

  /** Whether earlier runs of the scan have counted all of this archive. */
  boolean isCounted(Input archive) throws IOException;

  /**
   * Opens a member, to which all its bytes must be written. Those that earlier runs counted are
   * dropped.
   */
  StreamSink open(Input member) throws IOException;

  /** Takes what was found in an archive, once it has been read as far as it can be. */
  void finish(Input archive, long files, Findings found) throws IOException;

  /** Has members that were counted taken out again, once all else has been read. */
  void subtract(Input archive, Replay members);
}
