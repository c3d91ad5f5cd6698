package dev.dedupscan.internal.core.catalog;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;

/**
 * The rows of one scan, in order of path. The entries of a file have the number of its row as their
 * volume.
 *
 * @param name what messages call the file that it lies in
 * @param source the rows, as a saved scan stores them
 * @param checksum the CRC-32C of those bytes
 * @param basis what its rows depend on
 */
public record Catalog(
    String name, ByteSource source, int rows, long bytes, int checksum, Basis basis) {
  /** The most rows in a saved scan, since a tag has 31 bits and one of them is for aliases. */
  public static final int LIMIT = 1_000_000_000;

  private static final int BUFFER_BYTES = 64 * Sizes.KIB;

  /**
   * What a later scan must know to go on from a catalogue.
   *
   * @param digestCut the blocks that the digests of files are made from. Digests of different
   *     blocks are never equal.
   * @param options the values of each option that was given and changes a figure
   * @param shareFacts the hashes of the {@link Fact}s by which a missing share is noticed
   */
  public record Basis(String digestCut, Map<String, List<String>> options, List<Long> shareFacts) {}

  /** Takes the rows in order. */
  public interface Visitor {
    void visit(int number, FileRow row) throws IOException;
  }

  public static void checkRows(long rows) {
    require(
        rows <= LIMIT,
        "a catalogue holds at most 1,000,000,000 files and folders; scan or merge fewer at once");
  }

  public void forEach(Visitor visitor) throws IOException {
    try (DataInputStream in =
        new DataInputStream(
            new BufferedInputStream(
                new LZ4FrameInputStream(source.openBufferedStream()), BUFFER_BYTES))) {
      for (int number = 0; number < rows; number++) {
        visitor.visit(number, read(in, number));
      }
    }
  }

  private FileRow read(DataInputStream in, int number) throws IOException {
    try {
      FileRow row =
          FileRow.decode(ByteBuffer.wrap(in.readNBytes(Integer.reverseBytes(in.readInt()))));
      checkArgument(row.sinceFirstName >= 0 && row.sinceFirstName <= number);
      return row;
    } catch (RuntimeException | EOFException e) {
      throw new DamagedFileException(name, "its catalogue holds what no scan could have written");
    }
  }

  /** Writes a catalogue to a scratch file. */
  public static final class Builder implements Closeable {
    private final Path file;
    private final CheckedOutputStream checked;
    private final DataOutputStream out;
    private int rows;

    public Builder(ScratchSpace scratch) throws IOException {
      file = scratch.newFile();
      checked =
          new CheckedOutputStream(
              new BufferedOutputStream(Files.newOutputStream(file)), new CRC32C());
      out =
          new DataOutputStream(
              new LZ4FrameOutputStream(checked, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB));
    }

    /** The number that the next row will get. */
    public int rows() {
      return rows;
    }

    public void add(FileRow row) throws IOException {
      checkRows(++rows);
      byte[] bytes = row.encode();
      out.writeInt(Integer.reverseBytes(bytes.length));
      out.write(bytes);
    }

    public Catalog build(Basis basis) throws IOException {
      close();
      return new Catalog(
          file.toString(),
          MoreFiles.asByteSource(file),
          rows,
          Files.size(file),
          (int) checked.getChecksum().getValue(),
          basis);
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
