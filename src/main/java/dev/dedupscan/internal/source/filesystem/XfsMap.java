package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * The free extents of XFS, versions 4 and 5. Each allocation group lists them in two B+trees, one
 * by place and one by length. The first is the map, and a window is one of its leaves.
 */
final class XfsMap implements AllocationMap {
  private static final int LEVEL_LIMIT = 9;
  private static final long GROUP_LIMIT = 1 << 24;
  private static final int NO_BLOCK = -1;
  private static final int EXTENT_BYTES = 8;
  private static final int NEEDS_REPAIR = 0x10;
  private static final int KNOWN_INCOMPATIBLE = 0x7FF;
  private static final String BAD_TREE = "a tree of free extents is damaged";

  private final boolean checksummed;
  private final int blockBits;
  private final int sectorBytes;
  private final int headerBytes;
  private final long blocks;
  private final long groupBlocks;
  private final boolean clean;

  /**
   * The two trees, with the letter in their magic and the place of their root in a group's header.
   */
  private enum Tree {
    BY_PLACE('B', 16),
    BY_LENGTH('C', 20);

    final char letter;
    final int rootAt;

    Tree(char letter, int rootAt) {
      this.letter = letter;
      this.rootAt = rootAt;
    }
  }

  XfsMap(Content bytes) throws IOException {
    ByteBuffer fields = read(bytes, 0, 512);
    int version = fields.getChar(100) & 0xF;
    check(version == 4 || version == 5, "its version is not known");
    checksummed = version == 5;
    headerBytes = checksummed ? 56 : 16;
    blockBits = fields.get(120);
    sectorBytes = fields.getChar(102);
    blocks = fields.getLong(8);
    groupBlocks = Structures.unsignedInt(fields, 84);
    long groups = Structures.unsignedInt(fields, 88);
    int groupBits = fields.get(124);
    check(
        blockBits >= 9
            && blockBits <= 16
            && fields.getInt(4) == 1 << blockBits
            && sectorBytes >= 512
            && Integer.bitCount(sectorBytes) == 1
            && blocks > 0
            && groupBlocks >= 64
            && groupBits == Long.SIZE - Long.numberOfLeadingZeros(groupBlocks - 1)
            && groups == Sizes.ceilDiv(blocks, groupBlocks)
            && fields.get(126) == 0
            && holdsChecksum(read(bytes, 0, sectorBytes), 224),
        "its superblock is damaged");
    check(blocks <= bytes.size() >> blockBits, "it is larger than the space that holds it");
    check(groups <= GROUP_LIMIT, "it has more than the limit of 16 million groups");
    int incompatible = checksummed ? fields.getInt(216) : 0;
    check((incompatible & ~KNOWN_INCOMPATIBLE) == 0, "it has features that are not known");
    check((incompatible & NEEDS_REPAIR) == 0, "it is marked as needing repair");
    long log = fields.getLong(48);
    long logStart = (log >>> groupBits) * groupBlocks + (log & (1L << groupBits) - 1);
    long logBytes = Structures.unsignedInt(fields, 96) << blockBits;
    // A log on another device cannot show that the file system is clean.
    clean =
        log != 0
            && logBytes > 0
            && new XfsLog(bytes, logStart << blockBits, logBytes / 512).endsInUnmount();
  }

  private static ByteBuffer read(Content bytes, long offset, int length) throws IOException {
    return Structures.read(bytes, offset, length).order(ByteOrder.BIG_ENDIAN);
  }

  private boolean holdsChecksum(ByteBuffer structure, int at) {
    return !checksummed
        || Structures.crcWithout(new CRC32C(), structure, at)
            == Integer.reverseBytes(structure.getInt(at));
  }

  @Override
  public long size() {
    return blocks << blockBits;
  }

  @Override
  public boolean isClean() {
    return clean;
  }

  @Override
  public long groupEnd(long offset) {
    return Math.min(blocks, ((offset >> blockBits) / groupBlocks + 1) * groupBlocks) << blockBits;
  }

  @Override
  public Window window(Content bytes, long offset) throws IOException {
    return new Group(bytes, offset).leafAround(offset);
  }

  @Override
  public long countFree(Content bytes, long start) throws IOException {
    Group group = new Group(bytes, start);
    long free = 0;
    long hash = 0;
    for (long at = start; at < groupEnd(start); ) {
      Window.OfExtents leaf = group.leafAround(at);
      free += leaf.freeBytes();
      for (int i = 0; i < leaf.edges().length; i += 2) {
        hash += SplitMix.of(leaf.edges()[i], leaf.edges()[i + 1]);
      }
      at = leaf.end();
    }
    // The header of a mounted group is written at other times than its trees.
    check(
        !clean && checksummed || free == Structures.unsignedInt(group.header, 52) << blockBits,
        "its free extents do not add up");
    // Without checksums, only the other tree can show that an extent has been displaced.
    check(
        checksummed || hash == group.hashOfTreeByLength(), "its two trees of free extents differ");
    return free;
  }

  /** One allocation group. Its blocks are numbered from its own start. */
  private final class Group {
    private final Content bytes;
    private final long number;
    private final long start;
    private final long length;
    private final ByteBuffer header;

    Group(Content bytes, long offset) throws IOException {
      this.bytes = bytes;
      number = (offset >> blockBits) / groupBlocks;
      start = number * groupBlocks << blockBits;
      length = groupEnd(offset) - start >> blockBits;
      header = read(bytes, start + sectorBytes, sectorBytes);
      check(
          HeaderFields.has(header, 0, "XAGF")
              && header.getInt(8) == number
              && header.getInt(12) == length
              && holdsChecksum(header, 216),
          "the header of an allocation group is damaged");
    }

    private long offsetOf(long block) {
      return start + (block << blockBits);
    }

    private int topLevel(Tree tree) throws IOException {
      int levels = header.getInt(tree.rootAt + 12);
      check(levels >= 1 && levels <= LEVEL_LIMIT, BAD_TREE);
      return levels - 1;
    }

    private ByteBuffer node(Tree tree, int block, int level) throws IOException {
      check(block > 0 && block < length, BAD_TREE);
      ByteBuffer node = read(bytes, offsetOf(block), 1 << blockBits);
      check(
          HeaderFields.has(node, 0, (checksummed ? "AB3" : "ABT") + tree.letter)
              && node.getChar(4) == level
              && node.getChar(6) <= capacity(level)
              && (level == 0 || node.getChar(6) > 0)
              && holdsChecksum(node, 52)
              && (!checksummed || node.getLong(16) == offsetOf(block) / 512),
          BAD_TREE);
      return node;
    }

    private int capacity(int level) {
      return ((1 << blockBits) - headerBytes) / (EXTENT_BYTES + (level == 0 ? 0 : Integer.BYTES));
    }

    /** The first block of an extent in a leaf, or of the first extent below a key. */
    private long firstBlock(ByteBuffer node, int index) {
      return Structures.unsignedInt(node, headerBytes + index * EXTENT_BYTES);
    }

    private long endBlock(ByteBuffer leaf, int index) {
      return firstBlock(leaf, index)
          + Structures.unsignedInt(leaf, headerBytes + index * EXTENT_BYTES + 4);
    }

    private int child(ByteBuffer node, int index) {
      return node.getInt(headerBytes + capacity(1) * EXTENT_BYTES + index * Integer.BYTES);
    }

    Window.OfExtents leafAround(long offset) throws IOException {
      long wanted = offset - start >> blockBits;
      long low = 0;
      long high = length;
      int block = header.getInt(Tree.BY_PLACE.rootAt);
      for (int level = topLevel(Tree.BY_PLACE); level > 0; level--) {
        ByteBuffer node = node(Tree.BY_PLACE, block, level);
        int index = 0;
        for (; index + 1 < node.getChar(6) && firstBlock(node, index + 1) <= wanted; index++) {
          low = Math.max(low, firstBlock(node, index + 1));
        }
        high = index + 1 < node.getChar(6) ? Math.min(high, firstBlock(node, index + 1)) : high;
        block = child(node, index);
      }
      ByteBuffer leaf = node(Tree.BY_PLACE, block, 0);
      check(leaf.getChar(6) > 0 || high - low == length, BAD_TREE);
      long[] edges = new long[2 * leaf.getChar(6)];
      long least = Math.max(1, low);
      for (int i = 0; i < leaf.getChar(6); i++) {
        check(
            least <= firstBlock(leaf, i)
                && firstBlock(leaf, i) < endBlock(leaf, i)
                && endBlock(leaf, i) <= high,
            BAD_TREE);
        least = endBlock(leaf, i);
        edges[2 * i] = offsetOf(firstBlock(leaf, i));
        edges[2 * i + 1] = offsetOf(least);
      }
      return new Window.OfExtents(offsetOf(low), offsetOf(high), edges);
    }

    long hashOfTreeByLength() throws IOException {
      int block = header.getInt(Tree.BY_LENGTH.rootAt);
      for (int level = topLevel(Tree.BY_LENGTH); level > 0; level--) {
        block = child(node(Tree.BY_LENGTH, block, level), 0);
      }
      long hash = 0;
      for (int left = NO_BLOCK; block != NO_BLOCK; ) {
        ByteBuffer leaf = node(Tree.BY_LENGTH, block, 0);
        // A leaf has one left neighbour, so this also rules out a loop.
        check(leaf.getInt(8) == left, BAD_TREE);
        for (int i = 0; i < leaf.getChar(6); i++) {
          hash += SplitMix.of(offsetOf(firstBlock(leaf, i)), offsetOf(endBlock(leaf, i)));
        }
        left = block;
        block = leaf.getInt(12);
      }
      return hash;
    }
  }
}
