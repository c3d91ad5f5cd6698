package dev.dedupscan.internal.source.image;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Decompresses clusters for one reader at a time. It keeps the last cluster, or the reason that it
 * failed, so that reading one in small steps costs one attempt.
 */
final class ClusterDecompressor implements AutoCloseable {
  /** How much is read at once while compressed clusters follow each other in the file. */
  private static final int READ_AHEAD = 128 * Sizes.KIB;

  private final OpenFiles files;
  private @Nullable Inflater deflate;
  private @Nullable Inflater zlib;
  private @Nullable ZstdDecompressCtx zstd;

  private @Nullable ImageFile part;
  private ByteBuffer window = ByteBuffer.allocate(0);
  private long windowStart;

  private byte[] unit = new byte[0];
  private long unitOffset = -1;
  private long unitStart;
  private @Nullable IOException failure;

  ClusterDecompressor(OpenFiles files) {
    this.files = files;
  }

  /** Copies the first {@code length} bytes of a compressed range. */
  @SuppressWarnings("ReferenceEquality") // A chain holds each part as one object.
  void copy(MappedRange range, ByteBuffer into, int length) throws IOException {
    if (range.part() != part) {
      part = range.part();
      window.limit(0);
      unitOffset = -1;
    }
    if (range.offset != unitOffset || range.unitStart != unitStart) {
      unitOffset = range.offset;
      unitStart = range.unitStart;
      failure = null;
      try {
        decompress(range);
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    into.put(unit, range.unitSkip, length);
  }

  private void decompress(MappedRange range) throws IOException {
    if (unit.length <= range.unitSize) {
      unit = new byte[range.unitSize + 1];
    }
    int produced;
    try {
      produced =
          switch (range.kind) {
            case GRAIN -> inflateGrain(range);
            case ZSTD -> decodeZstd(range);
            default -> inflateCluster(range);
          };
    } catch (DataFormatException e) {
      throw undecodable(range, e);
    }
    if (produced < range.unitNeeded || produced > range.unitSize) {
      throw range.part().damaged("a compressed cluster is cut short or has the wrong length");
    }
  }

  private int inflateCluster(MappedRange range) throws IOException, DataFormatException {
    if (deflate == null) {
      deflate = new Inflater(true);
    }
    int length = fetch(range, range.packedLength);
    deflate.reset();
    deflate.setInput(window.array(), indexOf(range), length);
    return deflate.inflate(unit, 0, range.unitSize);
  }

  private int inflateGrain(MappedRange range) throws IOException, DataFormatException {
    int header = VmdkSparseLayer.GRAIN_HEADER;
    if (fetch(range, header) < header) {
      return 0;
    }
    long sector = window.getLong(indexOf(range));
    int stated = window.getInt(indexOf(range) + Long.BYTES);
    if (sector != range.unitStart / Layer.SECTOR
        || stated <= 0
        || stated > range.packedLength - header) {
      throw range.part().damaged("a compressed grain does not match its table entry");
    }
    if (zlib == null) {
      zlib = new Inflater();
    }
    int length = fetch(range, header + stated);
    zlib.reset();
    zlib.setInput(window.array(), indexOf(range) + header, Math.max(0, length - header));
    // The spare byte lets it reach the stream's end, where the checksum is tested.
    int produced = zlib.inflate(unit, 0, range.unitSize + 1);
    return zlib.finished() ? produced : 0;
  }

  private int decodeZstd(MappedRange range) throws IOException {
    int length = fetch(range, range.packedLength);
    int at = indexOf(range);
    int end = at + length;
    int produced = 0;
    try {
      if (zstd == null) {
        zstd = new ZstdDecompressCtx();
      }
      // The range ends in bytes of the next cluster, which the decoder must not see.
      while (produced < range.unitSize && at < end) {
        long frame = Zstd.findFrameCompressedSize(window.array(), at, end - at);
        if (frame <= 0 || frame > end - at) {
          break;
        }
        produced +=
            zstd.decompressByteArray(
                unit, produced, range.unitSize - produced, window.array(), at, (int) frame);
        at += (int) frame;
      }
    } catch (RuntimeException e) {
      throw undecodable(range, e);
    } catch (LinkageError e) {
      String remedy = "set java.io.tmpdir to a folder that allows execution";
      throw range.part().refused("needs the zstd library, which did not load; " + remedy);
    }
    return produced;
  }

  private static ImageException undecodable(MappedRange range, Exception cause) {
    return range
        .part()
        .damaged("a compressed cluster does not decode (" + Failures.reason(cause) + ")");
  }

  private int indexOf(MappedRange range) {
    return (int) (range.offset - windowStart);
  }

  /** Brings the range's first {@code length} bytes into the window, and says how many exist. */
  private int fetch(MappedRange range, int length) throws IOException {
    long windowEnd = windowStart + window.limit();
    if (range.offset < windowStart || range.offset + length > windowEnd) {
      boolean sequential = range.offset >= windowStart && range.offset <= windowEnd + Layer.SECTOR;
      try {
        fill(range, sequential ? Math.max(length, READ_AHEAD) : length);
      } catch (IOException e) {
        if (!sequential) {
          throw e;
        }
        // A bad sector further on must not cost this cluster.
        fill(range, length);
      }
    }
    return Math.min(length, window.limit() - indexOf(range));
  }

  private void fill(MappedRange range, int length) throws IOException {
    if (window.capacity() < length) {
      window =
          ByteBuffer.allocate((int) Sizes.roundUp(length, READ_AHEAD))
              .order(ByteOrder.LITTLE_ENDIAN);
    }
    windowStart = range.offset;
    try {
      files.readUpTo(range.part(), window.clear().limit(length), range.offset);
    } finally {
      window.flip();
    }
  }

  @Override
  public void close() {
    if (deflate != null) {
      deflate.end();
    }
    if (zlib != null) {
      zlib.end();
    }
    if (zstd != null) {
      zstd.close();
    }
  }
}
