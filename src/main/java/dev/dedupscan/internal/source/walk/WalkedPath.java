package dev.dedupscan.internal.source.walk;

import com.google.common.primitives.Bytes;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.source.os.PathNames;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * A path as the walk reached it: an argument, as typed and resolved, and the names below it. It
 * carries the hash of its real path, which would take long to repeat in a deep tree.
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, or compares two of these.
record WalkedPath(byte[] typedRoot, byte[] realRoot, byte[] below, long hash) {
  private WalkedPath(byte[] typedRoot, byte[] realRoot, byte[] below) {
    this(typedRoot, realRoot, below, PathHash.of(PathNames.join(realRoot, below)));
  }

  WalkedPath(Path typed, Path real) {
    this(PathNames.bytes(typed), PathNames.bytes(real), new byte[0]);
  }

  WalkedPath resolve(byte[] names) {
    boolean separated = isRoot() && realRoot[realRoot.length - 1] == PathNames.SEPARATOR;
    long parent = separated ? hash : PathHash.append(hash, PathNames.SEPARATOR);
    return new WalkedPath(
        typedRoot, realRoot, PathNames.join(below, names), PathHash.append(parent, names));
  }

  /** A buffer that starts with this path, and has room for so many more bytes. */
  ByteBuffer encode(int more) {
    ByteBuffer out =
        ByteBuffer.allocate(
            3 * Integer.BYTES
                + Long.BYTES
                + typedRoot.length
                + realRoot.length
                + below.length
                + more);
    for (byte[] part : List.of(typedRoot, realRoot, below)) {
      out.putInt(part.length).put(part);
    }
    return out.putLong(hash);
  }

  static WalkedPath decode(ByteBuffer in) {
    return new WalkedPath(readBytes(in), readBytes(in), readBytes(in), in.getLong());
  }

  static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  boolean isRoot() {
    return below.length == 0;
  }

  byte[] typed() {
    return PathNames.join(typedRoot, below);
  }

  byte[] real() {
    return PathNames.join(realRoot, below);
  }

  /** The path, as typed, cut off after so many names below the argument. */
  byte[] upTo(int depth) {
    int end = endOfNames(depth);
    return PathNames.join(typedRoot, end < 0 ? below : Arrays.copyOf(below, end));
  }

  /** Whether it has fewer than so many names below the argument. */
  boolean isAbove(int depth) {
    return isRoot() || depth > 1 && endOfNames(depth - 1) < 0;
  }

  /** The place of the separator that follows so many names, or -1 if none does. */
  private int endOfNames(int count) {
    int names = 0;
    for (int at = 0; at < below.length; at++) {
      if (below[at] == PathNames.SEPARATOR && ++names == count) {
        return at;
      }
    }
    return -1;
  }

  byte[] lastName() {
    int start = Bytes.lastIndexOf(below, PathNames.SEPARATOR) + 1;
    return Arrays.copyOfRange(below, start, below.length);
  }

  String name() {
    return PathNames.name(typed());
  }

  Excludes.Spellings spellings() {
    return new Excludes.Spellings(name(), PathNames.name(real()), PathNames.name(below));
  }
}
