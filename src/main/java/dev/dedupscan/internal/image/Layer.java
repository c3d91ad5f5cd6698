package dev.dedupscan.internal.image;

import java.io.IOException;
import java.nio.file.Path;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The map from guest offsets to file offsets that one image holds. Immutable. */
interface Layer {
  int SECTOR = 512;

  /** The largest guest size accepted: 1 PiB. */
  long SIZE_LIMIT = 1L << 50;

  /** The guest size in bytes. */
  long size();

  /**
   * Describes the range that starts at {@code position}. The caller has no use for what lies past
   * {@code limit}, though the range may go on. If this throws, the range's end tells how far the
   * damage may reach.
   */
  void locate(long position, long limit, TableCache tables, MappedRange range) throws IOException;

  /** The disk that shows through where this one has nothing. */
  default @Nullable Base base() {
    return null;
  }

  /**
   * An image's reference to its base.
   *
   * @param format null if it is to be told from the content
   * @param contentId what a VMDK parent's CID was when the child was made
   */
  record Base(Path name, @Nullable ImageFormat format, OptionalLong contentId) {}

  /** How many units of {@code 1 << bits} bytes a range touches. */
  static long units(long position, long limit, int bits) {
    return ((limit - 1) >> bits) - (position >> bits) + 1;
  }

  /** Where {@code count} units end, of which the first holds {@code position}. */
  static long endOf(long position, int bits, long count) {
    return ((position >> bits) + count) << bits;
  }

  /** Checks an unsigned count of {@code unit} bytes against the limit, and gives the bytes. */
  static long checkedSize(ImageFile part, long count, int unit) throws ImageException {
    part.check(
        count >= 0 && count <= SIZE_LIMIT / unit,
        "it states a size or offset above the limit of 1 PiB");
    return count * unit;
  }

  /** Guest bytes that lie in a file as they are: a raw base, a flat extent or a fixed VHD. */
  record Flat(ImageFile part, long start, long size) implements Layer {
    @Override
    public void locate(long position, long limit, TableCache tables, MappedRange range) {
      range.stored(part, start + position, size);
    }
  }
}
