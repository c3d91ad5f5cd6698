package dev.dedupscan.internal.core.findings;

import java.io.Serializable;

/** What a codec took on one core for some of the blocks of one size. */
public record CodecTime(int blockSize, String codec, long bytes, long nanos)
    implements Serializable {
  String key() {
    return blockSize + " " + codec;
  }

  CodecTime plus(CodecTime other) {
    return new CodecTime(blockSize, codec, bytes + other.bytes, nanos + other.nanos);
  }
}
