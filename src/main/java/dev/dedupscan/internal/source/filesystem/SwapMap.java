package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Linux swap, all of which is free but the page that holds its header. */
record SwapMap(long pageBytes, long size) implements AllocationMap {
  private static final int VERSION_AT = 1024;
  private static final String MAGIC = "SWAPSPACE2";
  private static final int LARGEST_PAGE = 64 * Sizes.KIB;

  static SwapMap read(Content bytes) throws IOException {
    int page = 4096;
    while (!HeaderFields.has(
        Structures.read(bytes, page - MAGIC.length(), MAGIC.length()), 0, MAGIC)) {
      page *= 2;
      check(page <= LARGEST_PAGE, "its swap header is damaged");
    }
    ByteBuffer header = Structures.read(bytes, VERSION_AT, 2 * Integer.BYTES);
    // The header is in the byte order of the machine that made it.
    header.order(header.getInt(0) == 1 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
    long size = (Structures.unsignedInt(header, 4) + 1) * page;
    check(header.getInt(0) == 1 && size <= bytes.size(), "its swap header is damaged");
    return new SwapMap(page, size);
  }

  @Override
  public boolean isClean() {
    return true;
  }

  @Override
  public long groupEnd(long offset) {
    return size;
  }

  @Override
  public Window window(Content bytes, long offset) {
    return new Window.OfExtents(0, size, new long[] {pageBytes, size});
  }
}
