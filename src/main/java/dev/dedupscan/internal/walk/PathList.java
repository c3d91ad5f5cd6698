package dev.dedupscan.internal.walk;

import com.google.common.io.CharSource;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The paths in a list file, one at a time. Its first bytes tell how they are separated. */
final class PathList implements Closeable {
  private static final int LONGEST_PATH = Sizes.MIB;
  private static final int BUFFER_BYTES = 64 * Sizes.KIB;

  private final Path file;
  private final InputStream source;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private final ByteArrayOutputStream entry = new ByteArrayOutputStream();
  private InputStream text;
  private boolean started;
  private byte separator;
  private int at;
  private int end;

  PathList(Path file) throws IOException {
    this.file = file;
    try {
      source =
          PathNames.isStandardInput(file)
              ? System.in
              : Files.newInputStream(PathNames.absolute(file));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
    text = source;
  }

  /** The next path, or null at the end. Empty entries are passed over. */
  @Nullable Path next() throws IOException {
    try {
      if (!started) {
        start();
      }
      while (at < end || fill()) {
        byte[] path = readEntry();
        if (path.length > 0) {
          return PathNames.path(path);
        }
      }
      return null;
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  private void start() throws IOException {
    started = true;
    end = text.readNBytes(buffer, 0, buffer.length);
    if (startsWith(0xff, 0xfe) || startsWith(0xfe, 0xff)) {
      InputStream head = new ByteArrayInputStream(Arrays.copyOf(buffer, end));
      text = new Utf16(new SequenceInputStream(head, source)).asUtf8();
      end = text.readNBytes(buffer, 0, buffer.length);
    }
    at = startsWith(0xef, 0xbb, 0xbf) ? 3 : 0;
    String head = new String(buffer, 0, end, StandardCharsets.ISO_8859_1);
    boolean onlyReturns = head.indexOf('\n') < 0 && head.indexOf('\r') >= 0;
    separator = (byte) (head.indexOf('\0') >= 0 ? '\0' : onlyReturns ? '\r' : '\n');
  }

  private boolean startsWith(int... bytes) {
    for (int i = 0; i < bytes.length; i++) {
      if (i >= end || buffer[i] != (byte) bytes[i]) {
        return false;
      }
    }
    return true;
  }

  private boolean fill() throws IOException {
    at = 0;
    end = Math.max(0, text.read(buffer));
    return end > 0;
  }

  private byte[] readEntry() throws IOException {
    entry.reset();
    boolean ended = false;
    while (!ended && (at < end || fill())) {
      int start = at;
      while (at < end && buffer[at] != separator && buffer[at] != 0) {
        at++;
      }
      entry.write(buffer, start, at - start);
      ended = at++ < end;
      if (entry.size() > LONGEST_PATH) {
        throw new InvalidSettingException(
            "%s is not a list of paths: an entry is longer than 1 MiB. Separate paths by line"
                + " ends or NUL.",
            PathNames.name(file));
      }
    }
    byte[] path = entry.toByteArray();
    if (separator == 0 && ended) {
      return path;
    }
    // Blank lines mean nothing, nor does a line end that an editor put after the last NUL.
    if (entry.toString(StandardCharsets.ISO_8859_1).isBlank()) {
      return new byte[0];
    }
    return separator != 0 && path[path.length - 1] == '\r'
        ? Arrays.copyOf(path, path.length - 1)
        : path;
  }

  private static IOException unreadable(Path file, IOException cause) {
    return Failures.explain(
        "cannot read the path list " + PathNames.name(file), cause, "Check --files-from.");
  }

  @Override
  public void close() throws IOException {
    if (!PathNames.isStandardInput(file)) {
      source.close();
    }
  }

  /** A list as Windows PowerShell writes it. */
  private static final class Utf16 extends CharSource {
    private final InputStream bytes;

    Utf16(InputStream bytes) {
      this.bytes = bytes;
    }

    @Override
    public Reader openStream() {
      return new InputStreamReader(bytes, StandardCharsets.UTF_16);
    }

    InputStream asUtf8() throws IOException {
      return asByteSource(StandardCharsets.UTF_8).openStream();
    }
  }
}
