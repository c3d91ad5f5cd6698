package dev.dedupscan.internal.source.image;

import com.google.common.base.CharMatcher;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Location;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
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

  /** What a child may know this image by. */
  default Set<String> ids() {
    return Set.of();
  }

  /** Adds what a reader of the report should know about it. */
  default void addNotes(Findings findings) {}

  /** Whether its file also holds earlier states of the disk. */
  default boolean hasOtherStates() {
    return false;
  }

  /** Whether it holds some of a log, which a running guest soon writes over. */
  default boolean isPerishable() {
    return false;
  }

  /**
   * An image's reference to its base.
   *
   * @param names where it was, the likeliest first; empty if only its identifier is known
   * @param format null if it is to be told from the content
   * @param ids one of which the base must have, unless there are none
   */
  record Base(List<Location> names, @Nullable ImageFormat format, Set<String> ids) {}

  /** Leads from the name of an extent or a data file to that file. */
  @FunctionalInterface
  interface PartFinder {
    ImageFile find(Location name) throws IOException;
  }

  /** The identifier that a GUID makes, as Microsoft and VirtualBox store it; none if it is zero. */
  static Set<String> guidAt(ByteBuffer structure, int at) {
    ByteBuffer little = structure.duplicate().order(ByteOrder.LITTLE_ENDIAN);
    long high =
        (long) little.getInt(at) << 32
            | (long) little.getChar(at + 4) << 16
            | little.getChar(at + 6);
    return guid(new UUID(high, Long.reverseBytes(little.getLong(at + 8))).toString());
  }

  /** The same, for a GUID in text. */
  static Set<String> guid(String text) {
    String plain = CharMatcher.anyOf("{} ").trimFrom(text).toLowerCase(Locale.ROOT);
    return CharMatcher.anyOf("0-").matchesAllOf(plain) ? Set.of() : Set.of(plain);
  }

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

  /** Guest bytes that lie in a file as they are: a raw base or a flat extent. */
  record Flat(ImageFile part, long start, long size) implements Layer {
    @Override
    public void locate(long position, long limit, TableCache tables, MappedRange range) {
      range.stored(part, start + position, size);
    }
  }
}
