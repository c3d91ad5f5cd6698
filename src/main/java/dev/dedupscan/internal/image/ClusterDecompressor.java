package dev.dedupscan.internal.image;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDecompressCtx;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Sizes;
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

  /** Copies the first {@code length} bytes of a compressed span. */
  @SuppressWarnings("ReferenceEquality") // A chain holds each part as one object.
  void copy(MappedRange span, ByteBuffer into, int length) throws IOException {
    if (span.part() != part) {
      part = span.part();
      window.limit(0);
      unitOffset = -1;
    }
    if (span.offset != unitOffset || span.unitStart != unitStart) {
      unitOffset = span.offset;
      unitStart = span.unitStart;
      failure = null;
      try {
        unpack(span);
      } catch (IOException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    into.put(unit, span.unitSkip, length);
  }

  private void unpack(MappedRange span) throws IOException {
    if (unit.length <= span.unitSize) {
      unit = new byte[span.unitSize + 1];
    }
    int produced;
    try {
      produced =
          switch (span.kind) {
            case GRAIN -> inflateGrain(span);
            case ZSTD -> decodeZstd(span);
            default -> inflateCluster(span);
          };
    } catch (DataFormatException e) {
      throw undecodable(span, e);
    }
    if (produced < span.unitNeeded || produced > span.unitSize) {
      throw span.part().damaged("a compressed cluster is cut short or has the wrong length");
    }
  }

  private int inflateCluster(MappedRange span) throws IOException, DataFormatException {
    if (deflate == null) {
      deflate = new Inflater(true);
    }
    int length = fetch(span, span.packedLength);
    deflate.reset();
    deflate.setInput(window.array(), indexOf(span), length);
    return deflate.inflate(unit, 0, span.unitSize);
  }

  private int inflateGrain(MappedRange span) throws IOException, DataFormatException {
    int header = VmdkSparseLayer.GRAIN_HEADER;
    if (fetch(span, header) < header) {
      return 0;
    }
    long sector = window.getLong(indexOf(span));
    int stated = window.getInt(indexOf(span) + Long.BYTES);
    if (sector != span.unitStart / Layer.SECTOR
        || stated <= 0
        || stated > span.packedLength - header) {
      throw span.part().damaged("a compressed grain does not match its table entry");
    }
    if (zlib == null) {
      zlib = new Inflater();
    }
    int length = fetch(span, header + stated);
    zlib.reset();
    zlib.setInput(window.array(), indexOf(span) + header, Math.max(0, length - header));
    // The spare byte lets it reach the stream's end, where the checksum is tested.
    int produced = zlib.inflate(unit, 0, span.unitSize + 1);
    return zlib.finished() ? produced : 0;
  }

  private int decodeZstd(MappedRange span) throws IOException {
    int length = fetch(span, span.packedLength);
    int at = indexOf(span);
    int end = at + length;
    int produced = 0;
    try {
      if (zstd == null) {
        zstd = new ZstdDecompressCtx();
      }
      // The range ends in bytes of the next cluster, which the decoder must not see.
      while (produced < span.unitSize && at < end) {
        long frame = Zstd.findFrameCompressedSize(window.array(), at, end - at);
        if (frame <= 0 || frame > end - at) {
          break;
        }
        produced +=
            zstd.decompressByteArray(
                unit, produced, span.unitSize - produced, window.array(), at, (int) frame);
        at += (int) frame;
      }
    } catch (RuntimeException e) {
      throw undecodable(span, e);
    } catch (LinkageError e) {
      throw span.part()
          .refused(
              "needs the zstd library, which did not load; set java.io.tmpdir to a folder that allows execution");
    }
    return produced;
  }

  private static ImageException undecodable(MappedRange span, Exception cause) {
    return span.part()
        .damaged("a compressed cluster does not decode (" + Failures.reason(cause) + ")");
  }

  private int indexOf(MappedRange span) {
    return (int) (span.offset - windowStart);
  }

  /** Brings the span's first {@code length} bytes into the window, and says how many exist. */
  private int fetch(MappedRange span, int length) throws IOException {
    long windowEnd = windowStart + window.limit();
    if (span.offset < windowStart || span.offset + length > windowEnd) {
      boolean sequential = span.offset >= windowStart && span.offset <= windowEnd + Layer.SECTOR;
      try {
        fill(span, sequential ? Math.max(length, READ_AHEAD) : length);
      } catch (IOException e) {
        if (!sequential) {
          throw e;
        }
        // A bad sector further on must not cost this cluster.
        fill(span, length);
      }
    }
    return Math.min(length, window.limit() - indexOf(span));
  }

  private void fill(MappedRange span, int length) throws IOException {
    if (window.capacity() < length) {
      window =
          ByteBuffer.allocate((int) Sizes.roundUp(length, READ_AHEAD))
              .order(ByteOrder.LITTLE_ENDIAN);
    }
    windowStart = span.offset;
    try {
      files.readUpTo(span.part(), window.clear().limit(length), span.offset);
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
