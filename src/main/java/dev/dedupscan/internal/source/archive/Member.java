package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.core.input.Content;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of an archive. Its data can be read only until the next one is asked for.
 *
 * @param size its length once unpacked, or -1 if that is known only at its end
 * @param target what a hard link leads to
 */
record Member(String path, Type type, long size, String target, long modifiedMillis, Data data) {
  /** What it would unpack to. */
  enum Type {
    FILE,
    /** A folder. The first of a tree is taken for one that was named to the archiver. */
    DIRECTORY,
    HARD_LINK,
    SYMBOLIC_LINK,
    SPECIAL
  }

  /** The members of one archive, in the order in which they lie. */
  interface Source extends Closeable {
    /** Returns null after the last, and throws if the archive does not end as it should. */
    @Nullable Member next() throws IOException;

    /** After the last member, how many bytes followed the archive and were passed over. */
    long strayBytes();
  }

  /** The bytes of a file. */
  interface Data {
    void copyTo(Output output) throws IOException;
  }

  /** Takes the bytes of a file in order. */
  interface Output {
    /** Takes up to so many bytes, and returns how many there were. */
    long copy(InputStream from, long most) throws IOException;

    void hole(long bytes) throws IOException;
  }

  /** A fault that costs only this member. */
  static final class OwnFault extends Content.DamageException {
    OwnFault(String message) {
      super(message);
    }
  }
}
