package dev.dedupscan.internal.source.archive;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/** The ways in which a whole tar archive, or any other stream, may be compressed. */
public enum Compression {
  GZIP,
  ZSTD,
  XZ,
  BZIP2;

  /** The most that a decompressor may need. It covers every preset of xz and zstd. */
  public static final int MEMORY_BYTES = 128 * Sizes.MIB;

  static final String TOO_LARGE =
      "unpacking it needs more than the limit of 128 MiB; decompress it in a pipe to 'scan -'";

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Judges by the first bytes. Returns null for none. */
  public static @Nullable Compression in(ByteBuffer head) {
    if (head.limit() < 10) {
      return null;
    }
    if (HeaderFields.has(head, 0, "\037\213\010")) {
      return GZIP;
    }
    // The second is the frame with which pzstd starts.
    if (HeaderFields.has(head, 0, "\050\265\057\375")
        || HeaderFields.has(head, 0, "\120\052\115\030")) {
      return ZSTD;
    }
    if (HeaderFields.has(head, 0, "\3757zXZ\0")) {
      return XZ;
    }
    return HeaderFields.has(head, 0, "BZh") && HeaderFields.has(head, 4, "1AY&SY") ? BZIP2 : null;
  }

  /** The zeros with which bsdtar pads a pipe end the data. */
  InputStream unpack(InputStream packed) throws IOException {
    try {
      return switch (this) {
        case GZIP -> new GZIPInputStream(packed, 64 * Sizes.KIB);
        case ZSTD -> new ZstdFrames(packed);
        case XZ -> new XZInputStream(packed, MEMORY_BYTES / Sizes.KIB);
        case BZIP2 -> new Bzip2Streams(new BufferedInputStream(packed));
      };
    } catch (LinkageError e) {
      throw new IOException(
          "the zstd library did not load; set java.io.tmpdir to a folder that allows execution", e);
    }
  }

  private static final class ZstdFrames extends ProxyInputStream {
    ZstdFrames(InputStream packed) throws IOException {
      super(new ZstdInputStreamNoFinalizer(packed));
    }

    @Override
    protected void handleIOException(IOException fault) throws IOException {
      long code = fault instanceof ZstdIOException zstd ? zstd.getErrorCode() : 0;
      if (code == Zstd.errFrameParameterWindowTooLarge()) {
        throw new IOException(TOO_LARGE, fault);
      }
      // What starts no frame is the end. The archive inside shows whether that is too early.
      if (code != Zstd.errPrefixUnknown()) {
        throw fault;
      }
    }
  }

  /**
   * Parallel compressors write one stream after another. It sets marks, so it needs its own buffer.
   */
  private static final class Bzip2Streams extends ProxyInputStream {
    private final InputStream packed;

    Bzip2Streams(InputStream packed) throws IOException {
      super(new BZip2CompressorInputStream(packed));
      this.packed = packed;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      int count = super.read(into, offset, length);
      while (count < 0 && anotherFollows()) {
        setReference(new BZip2CompressorInputStream(packed));
        count = super.read(into, offset, length);
      }
      return count;
    }

    private boolean anotherFollows() throws IOException {
      packed.mark(1);
      int next = packed.read();
      packed.reset();
      return next > 0;
    }
  }
}
