package dev.dedupscan.internal.core.util;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/**
 * A kind of file that dedupscan writes. An existing file is replaced only if it is empty or of the
 * kind that is being written, so a slip on the command line cannot destroy a user's data.
 *
 * @param noun what messages call such a file, as in "a saved scan"
 * @param isPrivate whether a new one is for its owner alone
 */
public record OutputKind(String noun, boolean isPrivate, Recognizer recognizer) {
  /** Tells from a file's content whether it is of one kind. */
  public interface Recognizer {
    boolean recognises(ByteSource file) throws IOException;
  }

  /** Recognises the files that start with one of these ASCII texts. */
  public static Recognizer startingWith(String... texts) {
    return file -> Stream.of(texts).anyMatch(head(file, Sizes.KIB)::startsWith);
  }

  /** The first bytes of a file, one character for each. */
  public static String head(ByteSource file, int bytes) throws IOException {
    return new String(file.slice(0, bytes).read(), ISO_8859_1);
  }

  /**
   * Refuses to replace a file, which messages call {@code name}, unless it is empty or of this
   * kind.
   */
  public void checkReplaceable(String name, ByteSource existing) throws ForeignFileException {
    try {
      if (existing.isEmpty() || recognizer.recognises(existing)) {
        return;
      }
    } catch (IOException e) {
      throw new ForeignFileException(
          "%s exists and cannot be read (%s), so it is left as it is. Choose another name.",
          name, Failures.reason(e));
    }
    throw new ForeignFileException(
        "%s exists and is not %s, so it is left as it is. Choose another name, or remove the file first.",
        name, noun);
  }

  /** The same for a local path, which may be missing or a link. */
  public void checkReplaceable(Path file) throws ForeignFileException {
    if (Files.isRegularFile(file)) {
      checkReplaceable(file.toString(), MoreFiles.asByteSource(file));
    } else if (Files.exists(file)) {
      throw new ForeignFileException(
          "cannot write %s: It is not a regular file. Name a file in a writable directory.", file);
    }
  }

  public boolean mayReplace(Path file) {
    try {
      checkReplaceable(file);
      return true;
    } catch (ForeignFileException e) {
      return false;
    }
  }
}
