package dev.dedupscan.internal.source.image;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where a range of guest bytes comes from. One reader owns it, and layers fill it in. */
final class MappedRange {
  /** How the bytes are kept. */
  enum Kind {
    /** Not in this layer: the base shows through. */
    ABSENT,
    ZERO,
    STORED,
    /** One cluster as a bare deflate stream. */
    DEFLATE,
    /** One cluster as Zstandard frames. */
    ZSTD,
    /** One VMDK grain: its sector and length, then a zlib stream. */
    GRAIN
  }

  Kind kind = Kind.ABSENT;

  /** The guest offset at which the range ends. */
  long end;

  /** The file offset of the range's first byte, or of the compressed unit that holds it. */
  long offset;

  /** The most bytes that the compressed unit takes in the file. */
  int packedLength;

  /** The layer's offset of the compressed unit. */
  long unitStart;

  /** The bytes of a whole unit. */
  int unitSize;

  /** The bytes that this unit must yield. The last grain of a disk may be short. */
  int unitNeeded;

  /** The bytes of the unit that come before the range. */
  int unitSkip;

  private @Nullable ImageFile part;

  ImageFile part() {
    return Objects.requireNonNull(part);
  }

  void empty(boolean zero, long rangeEnd) {
    kind = zero ? Kind.ZERO : Kind.ABSENT;
    end = rangeEnd;
  }

  void stored(ImageFile file, long fileOffset, long rangeEnd) {
    kind = Kind.STORED;
    part = file;
    offset = fileOffset;
    end = rangeEnd;
  }

  /** Describes the rest of the compressed unit of {@code size} bytes around {@code position}. */
  void packed(Kind packing, ImageFile file, long fileOffset, int length, long position, int size) {
    kind = packing;
    part = file;
    offset = fileOffset;
    packedLength = length;
    unitSkip = (int) (position % size);
    unitStart = position - unitSkip;
    unitSize = size;
    unitNeeded = size;
    end = unitStart + size;
  }
}
