package dev.dedupscan.internal.archive;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.dedupscan.internal.content.HeaderFields;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Locale;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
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

  InputStream unpack(InputStream packed) throws IOException {
    try {
      return switch (this) {
        case GZIP -> new GZIPInputStream(packed, 64 * Sizes.KIB);
        case ZSTD -> new ZstdInputStreamNoFinalizer(packed);
        case XZ -> new XZInputStream(packed, MEMORY_BYTES / Sizes.KIB);
        case BZIP2 -> new BZip2CompressorInputStream(packed, true);
      };
    } catch (LinkageError e) {
      throw new IOException(
          "the zstd library did not load; set java.io.tmpdir to a folder that allows execution", e);
    }
  }
}
