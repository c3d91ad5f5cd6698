package dev.dedupscan.internal.source.archive;

import com.google.common.base.Utf8;
import com.google.common.primitives.Bytes;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.ContentChannel;
import dev.dedupscan.internal.source.content.Structures;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.ZipException;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.compress.archivers.zip.ZipMethod;
import org.jspecify.annotations.Nullable;

/**
 * The members of a zip archive. Only the directory at its end says which are symbolic links, and
 * which still count. Where that cannot be had, the members are read as they come.
 */
final class ZipMembers implements Member.Source {
  /** A directory of this size, about 40,000 members, takes 30 MiB of heap. */
  private static final int DIRECTORY_LIMIT = 4 * Sizes.MIB;

  private static final String DIRECTORY_DAMAGED = "its directory is damaged";

  private final @Nullable ZipFile listed;

  private final Iterator<ZipArchiveEntry> entries;
  private final @Nullable Streamed streamed;

  /** The one folder that holds all members, if the directory shows one. */
  private final String root;

  /** The last member that was streamed, whose checksum may come only after its data. */
  private @Nullable ZipArchiveEntry unchecked;

  private long uncheckedCrc;
  private boolean directoryDamaged;
  private long strayBytes;

  /**
   * The library takes an end between two members for the real one, so it is never shown an end. It
   * reads ahead and pushes bytes back, and the end has come only when those are used up too.
   */
  private static final class Streamed extends ZipArchiveInputStream {
    /** The library pushes back no more than it has read ahead, which is 512 bytes at a time. */
    private static final int PUSHBACK_BYTES = 8 * Sizes.KIB;

    private boolean directoryRead;

    Streamed(InputStream bytes) {
      super(bytes, "IBM437", true, true);
      in =
          new PushbackInputStream(bytes, PUSHBACK_BYTES) {
            @Override
            public int read() throws IOException {
              return unlessCutOff(super.read());
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
              return unlessCutOff(super.read(into, offset, length));
            }
          };
    }

    private int unlessCutOff(int result) throws IOException {
      Structures.check(result >= 0 || directoryRead, Archives.CUT_OFF);
      return result;
    }

    /** Reads what follows the directory. */
    long readTrailer() throws IOException {
      directoryRead = true;
      return Trailer.read(in, new byte[0], false);
    }
  }

  private ZipMembers(@Nullable ZipFile listed, InputStream bytes) {
    this.listed = listed;

    streamed = listed != null ? null : new Streamed(bytes);
    List<ZipArchiveEntry> all =
        listed == null ? List.of() : Collections.list(listed.getEntriesInPhysicalOrder());
    entries = all.iterator();
    String first = all.isEmpty() ? "" : all.get(0).getName();
    root = all.stream().allMatch(entry -> entry.getName().startsWith(first)) ? first : "";
  }

  static ZipMembers ofStream(InputStream bytes, int start) throws IOException {
    bytes.skipNBytes(start);
    return new ZipMembers(null, bytes);
  }

  /**
   * Opens a zip whose first member is at {@code start}. If that is -1, the zip follows other bytes,
   * and the result is null unless a whole directory says where.
   */
  static @Nullable ZipMembers ofFile(ContentChannel file, int start) throws IOException {
    ZipEnd end = ZipEnd.of(file);
    boolean listable =
        end != null
            && end.directoryBytes() <= DIRECTORY_LIMIT
            && (start >= 0 || !end.isLastOfSeveral());
    ZipFile zip = listable ? list(file) : null;
    List<ZipArchiveEntry> entries = zip == null ? List.of() : Collections.list(zip.getEntries());
    boolean whole = end != null && zip != null && end.agreesWith(entries.size());
    // The directory of a zip that is stored inside a cut-off one does not lead to the first member.
    if (whole
        && entries.stream().anyMatch(entry -> start < 0 || entry.getLocalHeaderOffset() == start)) {
      return new ZipMembers(zip, InputStream.nullInputStream());
    }
    if (zip != null) {
      zip.close();
    }
    if (start < 0) {
      return null;
    }
    ZipMembers members = ofStream(new BufferedInputStream(file.position(0).stream()), start);
    members.directoryDamaged = listable && !whole;
    return members;
  }

  private static @Nullable ZipFile list(ContentChannel file) {
    // Looking for the directory's end reads some more.
    file.allow(DIRECTORY_LIMIT + Sizes.MIB);
    try {
      return ZipFile.builder()
          .setSeekableByteChannel(file)
          .setCharset("IBM437")
          .setIgnoreLocalFileHeader(true)
          .get();
    } catch (IOException damaged) {
      return null;
    } finally {
      file.allow(Long.MAX_VALUE);
    }
  }

  /**
   * Many archivers write UTF-8 without its flag. Names in the old code page are hardly ever valid
   * as that.
   */
  private static String nameOf(ZipArchiveEntry entry) {
    byte[] raw = entry.getRawName();
    boolean asStored =
        entry.getNameSource() == ZipArchiveEntry.NameSource.NAME
            && (Utf8.isWellFormed(raw) || entry.getPlatform() == ZipArchiveEntry.PLATFORM_UNIX);
    // Archivers of DOS and Windows may part folders by backslashes, which the library replaces in
    // its own name.
    boolean backslashes = !entry.getName().contains("\\") && Bytes.contains(raw, (byte) '\\');
    return !asStored
        ? entry.getName()
        : backslashes ? PathNames.name(raw).replace('\\', '/') : PathNames.name(raw);
  }

  @Override
  public long strayBytes() {
    return strayBytes;
  }

  @Override
  public @Nullable Member next() throws IOException {
    ZipArchiveEntry entry = nextEntry();
    while (entry != null && entry.isDirectory() && !entry.getName().equals(root)) {
      entry = nextEntry();
    }
    if (entry == null) {
      return null;
    }
    ZipArchiveEntry file = entry;
    Member.Type type =
        file.isDirectory()
            ? Member.Type.DIRECTORY
            : file.isUnixSymlink() ? Member.Type.SYMBOLIC_LINK : Member.Type.FILE;
    return new Member(
        nameOf(file), type, file.getSize(), "", file.getTime(), output -> copy(file, output));
  }

  private @Nullable ZipArchiveEntry nextEntry() throws IOException {
    if (streamed == null) {
      return entries.hasNext() ? entries.next() : null;
    }
    ZipArchiveEntry next;
    try {
      next = streamed.getNextEntry();
    } catch (ZipException e) {
      throw lost(e);
    } catch (IOException
        | UncheckedIOException
            e) { // The library runs on to the end of the file if the directory has lost its first
      // signature.
      Structures.check(!directoryDamaged, DIRECTORY_DAMAGED);
      throw e;
    }
    if (unchecked != null) {
      Structures.check(
          unchecked.getCrc() == uncheckedCrc,
          "its member " + nameOf(unchecked) + " fails its checksum");
    }
    unchecked = null;
    if (next == null) {
      Structures.check(!directoryDamaged, DIRECTORY_DAMAGED);
      strayBytes = streamed.readTrailer();
    }
    return next;
  }

  private IOException lost(ZipException cause) {
    return new IOException(
        directoryDamaged
            ? DIRECTORY_DAMAGED
            : "the end of a member cannot be told without the zip's directory, which is not read in a pipe or past about 40,000 members; unpack the zip",
        cause);
  }

  private void copy(ZipArchiveEntry entry, Member.Output output) throws IOException {
    if (entry.getGeneralPurposeBit().usesEncryption()) {
      throw new Member.OwnFault("it is encrypted; unpack the archive and scan its files");
    }
    // Zstandard and xz are rare in a zip, and the library would not bound their memory.
    if (entry.getMethod() > ZipMethod.BZIP2.getCode()) {
      throw new Member.OwnFault(
          "it is compressed by method "
              + entry.getMethod()
              + "; unpack the archive and scan its files");
    }
    CRC32 crc = new CRC32();
    if (listed == null) {
      try {
        output.copy(new CheckedInputStream(Objects.requireNonNull(streamed), crc), Long.MAX_VALUE);
      } catch (ZipException e) {
        throw lost(e);
      }
      unchecked = entry;
      uncheckedCrc = crc.getValue();
      return;
    }
    try (InputStream data = new CheckedInputStream(listed.getInputStream(entry), crc)) {
      boolean whole = output.copy(data, entry.getSize()) == entry.getSize() && data.read() < 0;
      Structures.check(whole && crc.getValue() == entry.getCrc(), "it fails its checksum");
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      throw new Member.OwnFault(Failures.reason(e));
    }
  }

  @Override
  public void close() throws IOException {
    try (listed) {
      if (streamed != null) {
        streamed.close();
      }
    }
  }
}
