package dev.dedupscan.internal.store.format;

import com.google.common.io.ByteSource;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingOutputStream;
import com.google.common.primitives.Ints;
import com.google.gson.Gson;
import com.google.gson.stream.MalformedJsonException;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.util.OutputKind;
import dev.dedupscan.internal.core.util.RefusedFileException;
import dev.dedupscan.internal.store.upgrade.Upgrade;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;

/**
 * The head of every file that dedupscan keeps, little-endian: 8 bytes of magic, the format version
 * (u32), the length of a JSON text (u32), that text in UTF-8, and a CRC-32C of all those (u32).
 *
 * <p>The text states the width of the tags in the file's entries. It may list under {@code
 * requires} the features that a reader must know. The text of an earlier version goes through
 * {@link Upgrade}.
 */
public enum Envelope {
  SAVED_SCAN("DEDUPSCN", "a saved scan", "make one with scan --save FILE"),
  CHECKPOINT("DEDUPCKP", "a checkpoint", "choose another directory");

  private static final int VERSION = 3;
  private static final String TAG_BITS = "tagBits";

  private static final int MAGIC_BYTES = 8;
  private static final int PREAMBLE_BYTES = 16;

  private final String magic;
  private final String noun;
  private final String remedy;

  Envelope(String magic, String noun, String remedy) {
    this.magic = magic;
    this.noun = noun;
    this.remedy = remedy;
  }

  /**
   * An envelope that is ready to be written. Its text is never held whole, since it may name a
   * million volumes.
   */
  public final class Sealed {
    private final Map<String, Object> content;

    private final long textBytes;

    private Sealed(Map<String, Object> content) throws IOException {
      this.content = content;
      CountingOutputStream counter = new CountingOutputStream(OutputStream.nullOutputStream());
      writeText(counter);
      textBytes = counter.getCount();
    }

    public long size() {
      return PREAMBLE_BYTES + textBytes + Integer.BYTES;
    }

    public void writeTo(OutputStream out) throws IOException {
      CheckedOutputStream checked = new CheckedOutputStream(out, new CRC32C());
      ByteBuffer preamble = ByteBuffer.allocate(PREAMBLE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
      preamble
          .put(magic.getBytes(StandardCharsets.US_ASCII))
          .putInt(VERSION)
          .putInt((int) textBytes);
      checked.write(preamble.array());
      writeText(checked);
      out.write(Ints.toByteArray(Integer.reverseBytes((int) checked.getChecksum().getValue())));
    }

    public byte[] toByteArray() throws IOException {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      writeTo(bytes);
      return bytes.toByteArray();
    }

    private void writeText(OutputStream out) throws IOException {
      Writer text = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
      Gson gson = new Gson();
      gson.getAdapter(Object.class).write(gson.newJsonWriter(text), content);
      text.flush();
    }
  }

  Sealed wrap(Map<String, Object> content) throws IOException {
    content.put(TAG_BITS, EntryShape.TAG_BITS);
    return new Sealed(content);
  }

  /**
   * A header in today's format.
   *
   * @param upgraded whether the file has an earlier one
   * @param end the offset at which the envelope ends
   */
  record Opened(JsonFields json, boolean upgraded, long end) {}

  <T> T open(String name, ByteSource file, Function<Opened, T> reader) throws IOException {
    Preamble preamble;
    try (InputStream bytes = file.openStream()) {
      preamble = verify(name, bytes);
    }
    try (InputStream text = file.slice(PREAMBLE_BYTES, preamble.length).openStream()) {
      JsonFields json = JsonFields.parse(new InputStreamReader(text, StandardCharsets.UTF_8));
      boolean upgraded = preamble.version < VERSION;
      if (upgraded && this == SAVED_SCAN) {
        Upgrade.savedScan(json.json());
      } else if (upgraded) {
        Upgrade.checkpoint(json.json());
      }
      Set<String> unknown = new TreeSet<>(json.texts("requires"));
      if (json.count(TAG_BITS) > EntryShape.TAG_BITS) {
        unknown.add("tags of " + json.count(TAG_BITS) + " bits");
      }
      if (!unknown.isEmpty()) {
        throw new RefusedFileException(
            "%s requires %s, which this dedupscan does not have; use a newer dedupscan",
            name, String.join(", ", unknown));
      }
      return reader.apply(
          new Opened(json, upgraded, PREAMBLE_BYTES + preamble.length + Integer.BYTES));
    } catch (JsonFields.InvalidValue e) {
      throw new DamagedFileException(name, "its header has an invalid value for " + e.getMessage());
    } catch (RuntimeException | MalformedJsonException | EOFException e) {
      throw new DamagedFileException(name, "its header holds what no scan could have written");
    }
  }

  private record Preamble(long version, long length) {}

  /** Such a file is private. It is known by its magic, followed by a version of one byte. */
  public OutputKind kind() {
    return new OutputKind(
        noun,
        true,
        file -> OutputKind.head(file, PREAMBLE_BYTES).matches("(?s)" + magic + ".\\x00{3}.*"));
  }

  /** Checks the envelope in fixed memory, before any of its text is parsed. */
  private Preamble verify(String name, InputStream bytes) throws IOException {
    CheckedInputStream in = new CheckedInputStream(bytes, new CRC32C());
    byte[] preamble = in.readNBytes(PREAMBLE_BYTES);
    String found =
        new String(
            preamble, 0, Math.min(MAGIC_BYTES, preamble.length), StandardCharsets.ISO_8859_1);
    if (!magic.startsWith(found)) {
      throw new RefusedFileException("%s is not %s; %s", name, noun, remedy);
    }
    if (preamble.length < PREAMBLE_BYTES) {
      throw new DamagedFileException(name, "it is truncated");
    }
    ByteBuffer fields = ByteBuffer.wrap(preamble).order(ByteOrder.LITTLE_ENDIAN);
    long version = Integer.toUnsignedLong(fields.getInt(MAGIC_BYTES));
    if (version > VERSION) {
      throw new RefusedFileException(
          "%s has format version %s, newer than what this dedupscan reads; use a newer dedupscan",
          name, version);
    }
    long length = Integer.toUnsignedLong(fields.getInt(MAGIC_BYTES + Integer.BYTES));
    ByteStreams.exhaust(ByteStreams.limit(in, length));
    int computed = (int) in.getChecksum().getValue();
    byte[] stored = in.readNBytes(Integer.BYTES);
    if (stored.length < Integer.BYTES) {
      throw new DamagedFileException(name, "it is truncated");
    }
    if (version == 0 || computed != Integer.reverseBytes(Ints.fromByteArray(stored))) {
      throw new DamagedFileException(name, "its header's checksum does not match");
    }
    return new Preamble(version, length);
  }
}
