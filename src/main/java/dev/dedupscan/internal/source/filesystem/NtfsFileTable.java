package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The master file table of NTFS, as far as it is needed to find the volume's own files. */
final class NtfsFileTable {
  static final int DATA = 0x80;

  private static final int ATTRIBUTE_LIST = 0x20;
  private static final int END = -1;
  private static final int FIXUP_STRIDE = 512;
  private static final int LIST_LIMIT = 256 * Sizes.KIB;
  private static final int RUN_LIMIT = 100_000;
  private static final long RECORD_NUMBER = (1L << 48) - 1;
  private static final String DAMAGED = "its master file table is damaged";

  /** Where the table itself lies, as far as its own first record says. */
  final Mapping table;

  private final Content volume;
  private final int clusterBits;
  private final long clusters;
  private final int recordBytes;

  NtfsFileTable(Content volume, ByteBuffer boot, int clusterBits, long clusters)
      throws IOException {
    this.volume = volume;
    this.clusterBits = clusterBits;
    this.clusters = clusters;
    // A negative size is a power of two in bytes, for records smaller than a cluster.
    int stated = boot.get(64);
    recordBytes = stated < 0 ? 1 << Math.min(-stated, 30) : stated << clusterBits;
    long first = boot.getLong(48);
    check(
        recordBytes >= FIXUP_STRIDE
            && recordBytes <= 64 * Sizes.KIB
            && first > 0
            && first < clusters,
        DAMAGED);
    table =
        runsOf(
            List.of(
                attribute(
                    fixedUp(Structures.read(volume, first << clusterBits, recordBytes)), DATA)));
  }

  private ByteBuffer record(long number) throws IOException {
    return fixedUp(Structures.read(table.view(volume), number * recordBytes, recordBytes));
  }

  /** The last two bytes of each sector are kept in the header, to show a torn write. */
  private static ByteBuffer fixedUp(ByteBuffer record) throws IOException {
    int at = record.getChar(4);
    int sectors = record.limit() / FIXUP_STRIDE;
    check(
        HeaderFields.has(record, 0, "FILE")
            && record.getChar(6) == sectors + 1
            && at + 2 * (sectors + 1) < FIXUP_STRIDE
            && (record.get(22) & 1) != 0,
        DAMAGED);
    for (int sector = 1; sector <= sectors; sector++) {
      int end = sector * FIXUP_STRIDE - 2;
      check(record.getChar(end) == record.getChar(at), DAMAGED);
      record.putChar(end, record.getChar(at + 2 * sector));
    }
    return record;
  }

  /** The attributes of a type that have no name. */
  private static List<ByteBuffer> attributes(ByteBuffer record, int type) throws IOException {
    List<ByteBuffer> found = new ArrayList<>();
    int at = record.getChar(20);
    check(at <= record.limit() - 8, DAMAGED);
    while (record.getInt(at) != END) {
      int length = record.getInt(at + 4);
      check(length >= 24 && length <= record.limit() - 8 - at, DAMAGED);
      if (record.getInt(at) == type && record.get(at + 9) == 0) {
        found.add(record.slice(at, length).order(ByteOrder.LITTLE_ENDIAN));
      }
      at += length;
    }
    return found;
  }

  private static ByteBuffer attribute(ByteBuffer record, int type) throws IOException {
    List<ByteBuffer> found = attributes(record, type);
    check(!found.isEmpty(), DAMAGED);
    return found.get(0);
  }

  /** The value of a short attribute of a file. */
  ByteBuffer value(int file, int type) throws IOException {
    return valueOf(attribute(record(file), type));
  }

  private ByteBuffer valueOf(ByteBuffer attribute) throws IOException {
    if (attribute.get(8) != 0) {
      Content value = runsOf(List.of(attribute)).view(volume);
      check(attribute.getLong(48) >= 0 && attribute.getLong(48) <= LIST_LIMIT, DAMAGED);
      return Structures.read(value, 0, (int) attribute.getLong(48));
    }
    int length = attribute.getInt(16);
    check(length >= 0 && length <= attribute.limit() - attribute.getChar(20), DAMAGED);
    return attribute.slice(attribute.getChar(20), length).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Where a file's data lies, of which at least so many bytes must have been written. */
  Mapping data(int file, long writtenBytes) throws IOException {
    ByteBuffer base = record(file);
    List<ByteBuffer> lists = attributes(base, ATTRIBUTE_LIST);
    List<ByteBuffer> pieces =
        lists.isEmpty() ? attributes(base, DATA) : listedPieces(valueOf(lists.get(0)));
    Mapping runs = runsOf(pieces);
    check(runs.size() >= writtenBytes && pieces.get(0).getLong(56) >= writtenBytes, DAMAGED);
    return runs;
  }

  /** A much fragmented file has its runs in several records, which a list names in order. */
  private List<ByteBuffer> listedPieces(ByteBuffer list) throws IOException {
    Set<Long> records = new LinkedHashSet<>();
    for (int at = 0; at < list.limit(); at += list.getChar(at + 4)) {
      check(at + 26 <= list.limit() && list.getChar(at + 4) >= 26, DAMAGED);
      if (list.getInt(at) == DATA && list.get(at + 6) == 0) {
        records.add(list.getLong(at + 16) & RECORD_NUMBER);
      }
    }
    check(records.size() * (long) recordBytes <= 4 * Sizes.MIB, DAMAGED);
    List<ByteBuffer> pieces = new ArrayList<>();
    for (long number : records) {
      pieces.addAll(attributes(record(number), DATA));
    }
    return pieces;
  }

  private Mapping runsOf(List<ByteBuffer> pieces) throws IOException {
    List<Mapping.Segment> runs = new ArrayList<>();
    long mapped = 0;
    for (ByteBuffer piece : pieces) {
      // The volume's own files are never compressed, encrypted or sparse.
      check(
          piece.get(8) != 0
              && piece.limit() >= 64
              && piece.getChar(12) == 0
              && piece.getLong(16) == mapped,
          DAMAGED);
      long cluster = 0;
      int at = piece.getChar(32);
      while (at < piece.limit() && piece.get(at) != 0) {
        int lengthBytes = piece.get(at) & 0xF;
        int stepBytes = piece.get(at) >> 4 & 0xF;
        long length = signed(piece, at + 1, lengthBytes);
        cluster += signed(piece, at + 1 + lengthBytes, stepBytes);
        mapped += length;
        check(
            length > 0 && cluster > 0 && length <= clusters - cluster && mapped <= clusters,
            DAMAGED);
        check(
            runs.size() < RUN_LIMIT,
            "one of its own files has more than the limit of 100,000 fragments");
        runs.add(Mapping.Segment.linear(cluster << clusterBits, length << clusterBits));
        at += 1 + lengthBytes + stepBytes;
      }
      check(piece.getLong(24) == mapped - 1, DAMAGED);
    }
    check(!runs.isEmpty(), DAMAGED);
    return new Mapping(runs);
  }

  private static long signed(ByteBuffer bytes, int at, int count) throws IOException {
    check(count >= 1 && count < Long.BYTES && at + count <= bytes.limit(), DAMAGED);
    long value = bytes.get(at + count - 1);
    for (int i = count - 2; i >= 0; i--) {
      value = value << Byte.SIZE | Byte.toUnsignedInt(bytes.get(at + i));
    }
    return value;
  }
}
