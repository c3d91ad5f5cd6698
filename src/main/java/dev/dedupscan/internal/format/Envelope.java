package dev.dedupscan.internal.format;

import com.google.common.io.ByteStreams;
import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.util.RefusedFileException;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * The head of every file that dedupscan keeps, little-endian: 8 bytes of magic, the format version
 * (u32), the length of a JSON text (u32), that text in UTF-8, and a CRC-32C of all those (u32).
 */
public enum Envelope {
  SAVED_SCAN("DEDUPSCN", "a saved scan; make one with scan --save FILE"),
  CHECKPOINT("DEDUPCKP", "a checkpoint; choose another directory");

  static final int VERSION = 1;

  private static final int MAGIC_BYTES = 8;
  private static final int PREAMBLE_BYTES = 16;

  private final String magic;
  private final String expected;

  Envelope(String magic, String expected) {
    this.magic = magic;
    this.expected = expected;
  }

  /** The content of an envelope, and the offset at which the envelope ends. */
  public record Opened<T>(T content, long end) {}

  public byte[] wrap(Object content) {
    byte[] json = new Gson().toJson(content).getBytes(StandardCharsets.UTF_8);
    byte[] envelope = new byte[PREAMBLE_BYTES + json.length + Integer.BYTES];
    ByteBuffer bytes = ByteBuffer.wrap(envelope).order(ByteOrder.LITTLE_ENDIAN);
    bytes
        .put(magic.getBytes(StandardCharsets.US_ASCII))
        .putInt(VERSION)
        .putInt(json.length)
        .put(json);
    CRC32C crc = new CRC32C();
    crc.update(envelope, 0, bytes.position());
    bytes.putInt((int) crc.getValue());
    return envelope;
  }

  public <T> Opened<T> open(String name, FileChannel file, Class<T> type) throws IOException {
    long length = verify(name, file);
    InputStream json =
        ByteStreams.limit(Channels.newInputStream(file.position(PREAMBLE_BYTES)), length);
    try {
      T content = new Gson().fromJson(new InputStreamReader(json, StandardCharsets.UTF_8), type);
      if (content == null) {
        throw new JsonParseException("empty");
      }
      return new Opened<>(content, PREAMBLE_BYTES + length + Integer.BYTES);
    } catch (RuntimeException e) {
      // Gson passes on what the records' constructors refuse in a plain RuntimeException.
      throw new DamagedFileException(name, "its header makes no sense");
    }
  }

  public boolean begins(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      return magic.equals(new String(in.readNBytes(MAGIC_BYTES), StandardCharsets.ISO_8859_1));
    }
  }

  /** Checks the envelope in fixed memory, and returns the length of its text. */
  private long verify(String name, FileChannel file) throws IOException {
    CheckedInputStream in = new CheckedInputStream(Channels.newInputStream(file), new CRC32C());
    byte[] preamble = in.readNBytes(PREAMBLE_BYTES);
    String found =
        new String(
            preamble, 0, Math.min(MAGIC_BYTES, preamble.length), StandardCharsets.ISO_8859_1);
    if (!magic.startsWith(found)) {
      throw new RefusedFileException("%s is not %s", name, expected);
    }
    if (preamble.length < PREAMBLE_BYTES) {
      throw new DamagedFileException(name, "it is truncated");
    }
    ByteBuffer fields = ByteBuffer.wrap(preamble).order(ByteOrder.LITTLE_ENDIAN);
    long version = Integer.toUnsignedLong(fields.getInt(MAGIC_BYTES));
    if (version > VERSION) {
      throw new RefusedFileException(
          "%s has format version %s, newer than the %s that this dedupscan reads; use a newer"
              + " dedupscan",
          name, version, VERSION);
    }
    long length = Integer.toUnsignedLong(fields.getInt(MAGIC_BYTES + Integer.BYTES));
    if (PREAMBLE_BYTES + length + Integer.BYTES > file.size()) {
      throw new DamagedFileException(name, "it is truncated");
    }
    ByteStreams.exhaust(ByteStreams.limit(in, length));
    int computed = (int) in.getChecksum().getValue();
    if (version == 0 || computed != Integer.reverseBytes(new DataInputStream(in).readInt())) {
      throw new DamagedFileException(name, "its header's checksum does not match");
    }
    return length;
  }
}
