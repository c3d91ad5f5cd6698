package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Reads the allocation tables of one disk through a cache of at most 2 MiB. Pages are immutable, so
 * readers share them without a lock. A page that could not be read is cached as its failure, which
 * spares a failing drive one retry for each block that the page maps.
 *
 * <p>An entry's offset must be a multiple of its width, so that no entry straddles two pages.
 */
final class TableCache {
  private static final int PAGE = 8192;
  private static final int SLOT_BITS = 8;

  private final OpenFiles files;
  private final AtomicReferenceArray<@Nullable Page> slots =
      new AtomicReferenceArray<>(1 << SLOT_BITS);

  TableCache(OpenFiles files) {
    this.files = files;
  }

  private record Page(
      ImageFile part, long start, ByteBuffer bytes, @Nullable IOException failure) {}

  long bigEndianLong(ImageFile part, long offset) throws IOException {
    return page(part, offset, Long.BYTES).getLong(within(offset));
  }

  long littleEndianLong(ImageFile part, long offset) throws IOException {
    return Long.reverseBytes(bigEndianLong(part, offset));
  }

  long bigEndianInt(ImageFile part, long offset) throws IOException {
    return Integer.toUnsignedLong(page(part, offset, Integer.BYTES).getInt(within(offset)));
  }

  long littleEndianInt(ImageFile part, long offset) throws IOException {
    return Integer.toUnsignedLong(Integer.reverseBytes((int) bigEndianInt(part, offset)));
  }

  int unsignedByte(ImageFile part, long offset) throws IOException {
    return Byte.toUnsignedInt(page(part, offset, 1).get(within(offset)));
  }

  /** Counts entries from this one on that equal it: from 1 to {@code most}, within one page. */
  int equalEntries(ImageFile part, long offset, int width, long most) throws IOException {
    ByteBuffer page = page(part, offset, width);
    int count = (int) Math.min(most, (page.limit() - within(offset)) / width);
    int from = page.arrayOffset() + within(offset);
    int to = from + count * width;
    int differs = Arrays.mismatch(page.array(), from, to - width, page.array(), from + width, to);
    return differs < 0 ? count : differs / width + 1;
  }

  private static int within(long offset) {
    return (int) (offset % PAGE);
  }

  private ByteBuffer page(ImageFile part, long offset, int width) throws IOException {
    long start = offset - within(offset);
    long hash = (start / PAGE + System.identityHashCode(part)) * 0x9E3779B97F4A7C15L;
    int slot = (int) (hash >>> (Long.SIZE - SLOT_BITS));
    Page page = cached(slot, part, start);
    if (page == null) {
      page = cached(slot ^ 1, part, start);
    }
    if (page == null) {
      // A page may sit in either of two slots, so that a directory and its table that hash to
      // the same one do not keep evicting each other.
      page = load(part, start);
      slots.set(slot ^ 1, slots.getAndSet(slot, page));
    }
    if (page.failure != null) {
      throw page.failure;
    }
    if (within(offset) + width > page.bytes.limit()) {
      throw OpenFiles.pastEnd(part, "an allocation table");
    }
    return page.bytes;
  }

  @SuppressWarnings("ReferenceEquality") // A chain holds each part as one object.
  private @Nullable Page cached(int slot, ImageFile part, long start) {
    Page page = slots.get(slot);
    return page != null && page.start == start && page.part == part ? page : null;
  }

  private Page load(ImageFile part, long start) {
    ByteBuffer bytes = ByteBuffer.allocate(PAGE);
    try {
      files.readUpTo(part, bytes, start);
      return new Page(part, start, bytes.flip(), null);
    } catch (ImageException e) {
      return new Page(part, start, bytes, e);
    } catch (IOException e) {
      return new Page(
          part, start, bytes, part.refused("has an unreadable table: " + Failures.reason(e)));
    }
  }
}
