package dev.dedupscan.internal.core.index;

import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** Reads one run back. No entry is shown before its frame's checksum has been verified. */
public final class RunReader extends EntryCursor {
  private final String name;
  private final Source source;
  private final SortedRun run;
  private final Tags tags;
  private final RunBuffers buffers;
  private final byte[] buffer;
  private final ByteBuffer window;
  private final CRC32C crc = new CRC32C();
  private final long[] least;
  private final int[] width;
  private long position;
  private long entriesLeft;
  private int checksum;
  private int nextFrame;
  private int filled;
  private int rowsLeft;
  private int bit;

  /** Where a run comes from. {@link FileChannel#read(ByteBuffer, long)} is one. */
  @FunctionalInterface
  public interface Source {
    int read(ByteBuffer into, long position) throws IOException;

    default void close() throws IOException {}
  }

  /** Reads {@code run} from a source that error messages call {@code name}. */
  public RunReader(
      String name, Source source, SortedRun run, EntryShape shape, RunBuffers buffers) {
    super(shape.codecs());
    this.tags = shape.tags();
    this.name = name;
    this.source = source;
    this.run = run;
    this.buffers = buffers;
    this.buffer = buffers.bytes.take();
    this.window = ByteBuffer.wrap(buffer);
    this.least = new long[RunFormat.SIZES + sizes.length];
    this.width = new int[least.length];
    this.position = run.offset();
    this.entriesLeft = run.entries();
  }

  @Override
  public boolean next() throws IOException {
    if (rowsLeft == 0 && !startFrame()) {
      return false;
    }
    rowsLeft--;
    high += column(RunFormat.STEP);
    low = (int) column(RunFormat.LOW);
    tags.decode((int) column(RunFormat.TAG), this);
    count = column(RunFormat.COUNT);
    length = (int) column(RunFormat.LENGTH);
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = (int) column(RunFormat.SIZES + codec);
    }
    return true;
  }

  private long column(int column) {
    int bits = width[column];
    if (bits == 0) {
      return least[column];
    }
    long value = RunFormat.getWord(buffer, bit >>> 3) >>> (bit & 7) & (1L << bits) - 1;
    bit += bits;
    return least[column] + value;
  }

  private boolean startFrame() throws IOException {
    if (nextFrame == filled && position == run.end()) {
      check(entriesLeft == 0 && checksum == run.checksum(), "a run does not match its listing");
      return false;
    }
    need(RunFormat.HEADER_BYTES);
    int frameBytes = (int) RunFormat.getWord(buffer, nextFrame) & 0xFFFF;
    check(
        frameBytes > RunFormat.HEADER_BYTES + RunFormat.CHECKSUM_BYTES
            && frameBytes <= RunFormat.maxFrameBytes(sizes.length),
        "a frame has an impossible length");
    need(frameBytes);
    int start = nextFrame;
    int end = start + frameBytes - RunFormat.CHECKSUM_BYTES;
    nextFrame += frameBytes;
    checksum = RunFormat.checksum(crc, checksum, buffer, start, end);
    check(checksum == (int) RunFormat.getWord(buffer, end), "a checksum does not match");
    rowsLeft = (buffer[start + 2] & 0xFF) + 1;
    entriesLeft -= rowsLeft;
    high = RunFormat.getWord(buffer, start + 3);
    readColumns(start + RunFormat.HEADER_BYTES, end);
    return true;
  }

  private void readColumns(int start, int end) throws IOException {
    int at = start;
    int rowBits = 0;
    for (int column = 0; column < width.length; column++) {
      width[column] = buffer[at++] & 0xFF;
      rowBits += width[column];
      least[column] = 0;
      int shift = 0;
      do {
        check(
            at < end && shift < 63 && width[column] <= RunFormat.MAX_WIDTH, "a frame is malformed");
        least[column] |= (buffer[at] & 0x7FL) << shift;
        shift += 7;
      } while (buffer[at++] < 0);
    }
    check(at + (rowsLeft * rowBits + 7) / 8 == end, "a frame is malformed");
    bit = at * 8;
  }

  /** Makes sure that the buffer holds so many bytes of the next frame. */
  private void need(int bytes) throws IOException {
    if (filled - nextFrame >= bytes) {
      return;
    }
    filled -= nextFrame;
    System.arraycopy(buffer, nextFrame, buffer, 0, filled);
    nextFrame = 0;
    check(filled + run.end() - position >= bytes, "a run ends inside a frame");
    int room = (int) Math.min(buffer.length - RunFormat.SLACK_BYTES - filled, run.end() - position);
    window.limit(filled + room).position(filled);
    while (filled < bytes) {
      int read = read();
      check(read >= 0, "it is cut short");
      position += read;
      filled += read;
    }
  }

  private int read() throws IOException {
    try {
      return source.read(window, position);
    } catch (IOException e) {
      throw Failures.explain("cannot read " + name, e, "Check the disk that holds it.");
    }
  }

  private void check(boolean sound, String otherwise) throws DamagedFileException {
    if (!sound) {
      throw new DamagedFileException(name, otherwise);
    }
  }

  @Override
  public void close() throws IOException {
    buffers.bytes.give(buffer);
    source.close();
  }
}
