package dev.dedupscan.internal.source.archive;

import com.google.common.base.Splitter;
import com.google.common.io.ByteStreams;
import com.google.common.io.CountingInputStream;
import com.google.common.primitives.Longs;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.compress.archivers.tar.TarArchiveStructSparse;
import org.apache.commons.compress.archivers.tar.TarUtils;
import org.jspecify.annotations.Nullable;

/**
 * Where the data of a sparse tar member lies, in any of GNU tar's four notations. Commons Compress
 * fails on such a file from 2 or 8 GiB on, so the map is taken out of the headers before it sees
 * them, and it reads the member as a plain one.
 */
final class SparseMap {
  private static final int RECORD = 512;
  private static final int CHECKSUM_AT = 148;
  private static final int TYPE_AT = 156;
  private static final int ENTRIES_AT = 386;
  private static final int ENTRY_BYTES = 24;
  private static final int SIZE_AT = 483;
  private static final int EXTENT_LIMIT = 1_000_000;
  private static final String PAX_PREFIX = "GNU.sparse.";
  private static final String DAMAGED = "the map of a sparse member is damaged";

  /** The offset and the length of each extent, in turn. */
  private long[] numbers = new long[8];

  private int count;
  private boolean inData;

  /** The length of the file once unpacked. */
  long size = -1;

  /**
   * Reads an old GNU header and the records that continue it, and turns it into that of a plain
   * file.
   */
  static SparseMap takeFromHeader(byte[] header, InputStream rest) throws IOException {
    Structures.check(
        HeaderFields.has(ByteBuffer.wrap(header), 257, "ustar  "),
        "a sparse member is not in a format of GNU tar");
    Structures.check(TarUtils.verifyCheckSum(header), "the header of a member fails its checksum");
    SparseMap map = new SparseMap();
    map.size = TarUtils.parseOctalOrBinary(header, SIZE_AT, 12);
    byte[] more = new byte[RECORD];
    for (boolean continued = map.addEntries(header, ENTRIES_AT, 4);
        continued;
        continued = map.addEntries(more, 0, 21)) {
      ByteStreams.readFully(rest, more);
    }
    header[TYPE_AT] = '0';
    Arrays.fill(header, ENTRIES_AT, RECORD, (byte) 0);
    renewChecksum(header);
    return map;
  }

  static void renewChecksum(byte[] header) {
    Arrays.fill(header, CHECKSUM_AT, TYPE_AT, (byte) ' ');
    TarUtils.formatCheckSumOctalBytes(
        TarUtils.computeCheckSum(header), header, CHECKSUM_AT, TYPE_AT - CHECKSUM_AT);
  }

  /** Returns whether another record of entries follows. */
  private boolean addEntries(byte[] record, int first, int entries) throws IOException {
    int end = first + entries * ENTRY_BYTES;
    for (int at = first; at < end && record[at] != 0; at += ENTRY_BYTES) {
      TarArchiveStructSparse extent = TarUtils.parseSparse(record, at);
      add(extent.getOffset());
      add(extent.getNumbytes());
    }
    return record[end] != 0;
  }

  /** Reads the sparse keys of a pax header, if it has any, and renames them. */
  static @Nullable SparseMap takeFromPax(byte[] header, List<PaxRecord> records)
      throws IOException {
    SparseMap map = null;
    for (PaxRecord record : records) {
      if (record.key().startsWith(PAX_PREFIX)) {
        map = map == null ? new SparseMap() : map;
        header[record.keyAt()] = 'x';
        map.take(record.key().substring(PAX_PREFIX.length()), record.value());
      }
    }
    return map;
  }

  private void take(String key, String value) throws IOException {
    switch (key) {
      case "size", "realsize" -> size = number(value);

      case "major" -> inData = number(value) > 0;
      case "offset", "numbytes", "map" -> {
        for (String each : Splitter.on(',').omitEmptyStrings().split(value)) {
          add(number(each));
        }
      }
      default -> {}
    }
  }

  private static long number(String text) throws IOException {
    long number = Objects.requireNonNullElse(Longs.tryParse(text), -1L);
    Structures.check(number >= 0, DAMAGED);
    return number;
  }

  private void add(long number) throws IOException {
    Structures.check(
        count < 2 * EXTENT_LIMIT, "a sparse member has more than the limit of 1,000,000 extents");
    numbers = Longs.ensureCapacity(numbers, count + 1, count);
    numbers[count++] = number;
  }

  /** The newest notation has the map as lines of text, which fill the first records of the data. */
  private void readLines(InputStream data) throws IOException {
    CountingInputStream counted = new CountingInputStream(data);
    for (long extents = readLine(counted); count / 2 < extents; ) {
      add(readLine(counted));
    }
    ByteStreams.skipFully(data, -counted.getCount() & RECORD - 1);
  }

  private static long readLine(InputStream data) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = data.read(); next != '\n'; next = data.read()) {
      Structures.check(next >= 0 && line.length() < 20, DAMAGED);
      line.append((char) next);
    }
    return number(line.toString());
  }

  /** Spreads the member's packed data out between its holes. */
  void copy(InputStream data, Member.Output output) throws IOException {
    if (inData) {
      readLines(data);
    }
    long position = 0;
    for (int i = 0; i + 1 < count; i += 2) {
      long length = numbers[i + 1];
      Structures.check(
          numbers[i] >= position && length >= 0 && length <= size - numbers[i], DAMAGED);
      output.hole(numbers[i] - position);
      Structures.check(output.copy(data, length) == length, DAMAGED);
      position = numbers[i] + length;
    }
    Structures.check(size >= position && data.read() < 0, DAMAGED);
    output.hole(size - position);
  }
}
