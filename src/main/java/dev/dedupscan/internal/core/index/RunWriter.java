package dev.dedupscan.internal.core.index;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Writes a cursor's entries as one run, in the form that {@link RunFormat} describes. */
public final class RunWriter {
  private static final int ROWS = RunFormat.FRAME_ENTRIES;

  private final Output output;
  private final byte[] buffer;
  private final long[] frame;
  private final int columns;
  private final long[] least;
  private final int[] width;
  private final CRC32C crc = new CRC32C();
  private long position;
  private int filled;
  private int checksum;

  /** Where a run goes. {@link FileChannel#write(ByteBuffer, long)} is one. */
  @FunctionalInterface
  public interface Output {
    int write(ByteBuffer bytes, long position) throws IOException;
  }

  private RunWriter(Output output, long offset, int codecs, RunBuffers buffers) {
    this.output = output;
    this.position = offset;
    this.buffer = buffers.bytes.take();
    this.frame = buffers.frames.take();
    this.columns = RunFormat.SIZES + codecs;
    this.least = new long[columns];
    this.width = new int[columns];
  }

  /** Drains {@code entries} to {@code output}, from {@code offset} on. */
  public static SortedRun write(EntryCursor entries, Output output, long offset, RunBuffers buffers)
      throws IOException {
    RunWriter writer = new RunWriter(output, offset, entries.sizes.length, buffers);
    long written = 0;
    for (int rows = ROWS; rows == ROWS; written += rows) {
      rows = writer.writeFrame(entries);
    }
    writer.flush();
    buffers.bytes.give(writer.buffer);
    buffers.frames.give(writer.frame);
    return new SortedRun(offset, writer.position - offset, written, writer.checksum);
  }

  private int writeFrame(EntryCursor entries) throws IOException {
    if (!entries.next()) {
      return 0;
    }
    long firstHigh = entries.high;
    long previous = firstHigh;
    int rows = 0;
    do {
      frame[RunFormat.STEP * ROWS + rows] = entries.high - previous;
      frame[RunFormat.LOW * ROWS + rows] = Integer.toUnsignedLong(entries.low);
      frame[RunFormat.TAG * ROWS + rows] = Tags.of(entries);
      frame[RunFormat.COUNT * ROWS + rows] = entries.count;
      frame[RunFormat.LENGTH * ROWS + rows] = entries.length;
      for (int codec = 0; codec < entries.sizes.length; codec++) {
        frame[(RunFormat.SIZES + codec) * ROWS + rows] = entries.sizes[codec];
      }
      previous = entries.high;
    } while (++rows < ROWS && entries.next());
    if (buffer.length - filled
        < RunFormat.maxFrameBytes(entries.sizes.length) + RunFormat.SLACK_BYTES) {
      flush();
    }
    encode(firstHigh, rows);
    return rows;
  }

  private void encode(long firstHigh, int rows) throws IOException {
    int start = filled;
    buffer[start + 2] = (byte) (rows - 1);
    RunFormat.putWord(buffer, start + 3, firstHigh);
    filled += RunFormat.HEADER_BYTES;
    for (int column = 0; column < columns; column++) {
      describe(column, rows);
    }
    pack(rows);
    int length = filled + RunFormat.CHECKSUM_BYTES - start;
    buffer[start] = (byte) length;
    buffer[start + 1] = (byte) (length >>> 8);
    checksum = RunFormat.checksum(crc, checksum, buffer, start, filled);
    RunFormat.putWord(buffer, filled, checksum);
    filled += RunFormat.CHECKSUM_BYTES;
  }

  private void describe(int column, int rows) throws IOException {
    long min = Long.MAX_VALUE;
    long max = 0;
    for (int i = column * ROWS; i < column * ROWS + rows; i++) {
      min = Math.min(min, frame[i]);
      max = Math.max(max, frame[i]);
    }
    least[column] = min;
    width[column] = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    if (width[column] > RunFormat.MAX_WIDTH) {
      throw new IOException("a block has more than 2^56 references; scan or merge less at once");
    }
    buffer[filled++] = (byte) width[column];
    for (; min > 0x7F; min >>>= 7) {
      buffer[filled++] = (byte) (min | 0x80);
    }
    buffer[filled++] = (byte) min;
  }

  private void pack(int rows) {
    int at = filled;
    long pending = 0;
    int pendingBits = 0;
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < columns; column++) {
        if (width[column] != 0) {
          pending |= (frame[column * ROWS + row] - least[column]) << pendingBits;
          pendingBits += width[column];
          RunFormat.putWord(buffer, at, pending);
          at += pendingBits >>> 3;
          pending >>>= pendingBits & ~7;
          pendingBits &= 7;
        }
      }
    }
    filled = at + (pendingBits == 0 ? 0 : 1);
  }

  private void flush() throws IOException {
    for (ByteBuffer bytes = ByteBuffer.wrap(buffer, 0, filled); bytes.hasRemaining(); ) {
      position += output.write(bytes, position);
    }
    filled = 0;
  }
}
