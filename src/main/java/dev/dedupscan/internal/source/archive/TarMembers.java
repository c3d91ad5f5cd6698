package dev.dedupscan.internal.source.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.io.ByteStreams;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/**
 * The members of a tar stream. The library takes an early end for the real one, and keeps whatever
 * a header asks for in memory, so this guards against both.
 */
final class TarMembers implements Member.Source {
  private static final int RECORD = 512;

  /** The most bytes in the headers of one member, whose sparse map is the longest part. */
  private static final int HEADER_LIMIT = 32 * Sizes.MIB;

  private static final int HEADER_COUNT_LIMIT = 16;
  private static final int TYPE_AT = 156;
  private static final int NAME_BYTES = 100;

  /** Archivers write whole blocks of this size, unless they are told otherwise. */
  private static final int BLOCK = 20 * RECORD;

  private static final String TOO_LONG =
      "the headers of a member are longer than the limit of 32 MiB";

  private final Guard guard;
  private final Reader tar;

  /** Whether the record of zeros that ends an archive has been read. */
  private boolean ended;

  private long allowance = Long.MAX_VALUE;
  private int depth;
  private long strayBytes;
  private @Nullable SparseMap sparse;

  /** The values of the member's pax header, whose names the library would decode with loss. */
  private final Map<String, String> pax = new HashMap<>();

  TarMembers(InputStream unpacked) {
    guard = new Guard(unpacked);
    tar = new Reader();
  }

  private final class Guard extends FilterInputStream {
    /** A pax header that has been looked at, and that the library has yet to read. */
    InputStream pending = InputStream.nullInputStream();

    /** The last bytes that were read, each at its offset modulo the length. */
    private final byte[] lastBlock = new byte[BLOCK];

    private long position;

    Guard(InputStream unpacked) {
      super(unpacked);
    }

    private void remember(byte[] bytes, int offset, int count) {
      for (int done = Math.max(0, count - BLOCK); done < count; ) {
        int at = (int) ((position + done) % BLOCK);
        int step = Math.min(count - done, BLOCK - at);
        System.arraycopy(bytes, offset + done, lastBlock, at, step);
        done += step;
      }
      position += Math.max(0, count);
    }

    /** Reads all that follows the first record of zeros. */
    long readTrailer() throws IOException {
      int at = (int) (position % BLOCK);
      return Trailer.read(in, Arrays.copyOfRange(lastBlock, at == 0 ? BLOCK : at, BLOCK), true);
    }

    @Override
    public boolean markSupported() {
      return false;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (pending.available() > 0) {
        return pending.read(into, offset, length);
      }
      int count = super.read(into, offset, length);
      if (count < 0 && !ended) {
        throw new EOFException();
      }
      remember(into, offset, count);
      allowance -= Math.max(0, count);
      Structures.check(allowance >= 0, TOO_LONG);
      return count;
    }

    /** Skipping would not notice an early end. */
    @Override
    public long skip(long count) throws IOException {
      return Math.max(0, read(new byte[(int) Math.min(count, 8 * Sizes.KIB)]));
    }
  }

  private final class Reader extends TarArchiveInputStream {
    Reader() {
      // Names are taken byte for byte, so that two in an unknown encoding never look the same.
      super(guard, RECORD, RECORD, "ISO-8859-1", true);
    }

    @Override
    protected byte @Nullable [] readRecord() throws IOException {
      allowance = Math.min(allowance, HEADER_LIMIT);
      byte[] record = super.readRecord();
      if (record != null && Zeros.all(ByteBuffer.wrap(record), 0, RECORD)) {
        ended = true;
        strayBytes = guard.readTrailer();
      } else if (record != null && sparse != null && record[NAME_BYTES - 1] == '/') {
        // The true name is in the pax header. This one is cut short, and the library would take it
        // for a folder's.
        Structures.check(
            TarUtils.verifyCheckSum(record), "the header of a member fails its checksum");
        record[NAME_BYTES - 1] = '_';
        SparseMap.renewChecksum(record);
      } else if (record != null && record[TYPE_AT] == 'S') {
        sparse = SparseMap.takeFromHeader(record, guard);
      } else if (record != null && record[TYPE_AT] == 'x') {
        long length = TarUtils.parseOctalOrBinary(record, 124, 12);
        Structures.check(length >= 0 && length <= allowance, TOO_LONG);
        byte[] header = guard.readNBytes((int) length);
        List<PaxRecord> records = PaxRecord.allIn(header);
        records.forEach(each -> pax.put(each.key(), each.value()));
        sparse = SparseMap.takeFromPax(header, records);
        guard.pending = new ByteArrayInputStream(header);
      }
      return record;
    }

    @Override
    @SuppressWarnings({
      "deprecation",
      "InlineMeSuggester"
    }) // The library calls this once for each extra header.
    public @Nullable TarArchiveEntry getNextTarEntry() throws IOException {
      Structures.check(depth++ < HEADER_COUNT_LIMIT, "a member has too many headers");
      return super.getNextTarEntry();
    }
  }

  @Override
  public @Nullable Member next() throws IOException {
    while (true) {

      depth = 0;
      sparse = null;
      pax.clear();
      TarArchiveEntry entry = tar.getNextEntry();
      allowance = Long.MAX_VALUE;
      if (entry == null) {
        return null;
      }
      Structures.check(entry.isCheckSumOK(), "the header of a member fails its checksum");
      Structures.check(entry.getLinkFlag() != 'M', "it is one part of a multi-volume archive");
      if (entry.isDirectory()) {
        // An incremental archive lists each folder's names, which the library does not step over.
        ByteStreams.skipFully(
            guard, entry.getLinkFlag() == 'D' ? Sizes.roundUp(entry.getSize(), RECORD) : 0);
      }
      Structures.check(!entry.isSparse(), "a sparse member is not in a format of GNU tar");
      SparseMap map = sparse;
      String name =
          decoded(pax.getOrDefault("GNU.sparse.name", pax.getOrDefault("path", entry.getName())));
      long modified = entry.getLastModifiedTime().toMillis();
      if (map != null) {
        return new Member(
            name, Member.Type.FILE, map.size, "", modified, output -> map.copy(tar, output));
      }
      if (entry.getLinkFlag() != 'V') {
        return new Member(
            name,
            typeOf(entry),
            entry.getSize(),
            decoded(pax.getOrDefault("linkpath", entry.getLinkName())),
            modified,
            output -> output.copy(tar, entry.getSize()));
      }
    }
  }

  @Override
  public long strayBytes() {
    return strayBytes;
  }

  private static Member.Type typeOf(TarArchiveEntry entry) {
    if (entry.isDirectory()) {
      return Member.Type.DIRECTORY;
    }
    if (entry.isLink() || entry.isSymbolicLink()) {
      return entry.isLink() ? Member.Type.HARD_LINK : Member.Type.SYMBOLIC_LINK;
    }
    return entry.isBlockDevice() || entry.isCharacterDevice() || entry.isFIFO()
        ? Member.Type.SPECIAL
        : Member.Type.FILE;
  }

  private static String decoded(String name) {
    return PathNames.name(name.getBytes(ISO_8859_1));
  }

  @Override
  public void close() throws IOException {
    tar.close();
  }
}
