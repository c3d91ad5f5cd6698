package dev.dedupscan.internal.source.walk;

import com.google.common.primitives.Bytes;
import dev.dedupscan.internal.core.catalog.FilePlace;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Excludes;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.PathNames;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;

/**
 * A path as the walk reached it: an argument, as typed and resolved, and the names below it. It
 * carries the hash of its real path, which would take long to repeat in a deep tree.
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, or compares two of these.
public record WalkedPath(byte[] typedRoot, byte[] realRoot, byte[] below, long hash) {
  private WalkedPath(byte[] typedRoot, byte[] realRoot, byte[] below) {
    this(typedRoot, realRoot, below, PathHash.of(PathNames.join(realRoot, below)));
  }

  public WalkedPath(Location typed, Location real) {
    this(typed.bytes(), real.bytes(), new byte[0]);
  }

  public WalkedPath resolve(byte[] names) {
    boolean separated = isRoot() && realRoot[realRoot.length - 1] == PathNames.SEPARATOR;
    long parent = separated ? hash : PathHash.append(hash, PathNames.SEPARATOR);
    return new WalkedPath(
        typedRoot, realRoot, PathNames.join(below, names), PathHash.append(parent, names));
  }

  /** A buffer that starts with this path, and has room for so many more bytes. */
  public ByteBuffer encode(int more) {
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

  public static WalkedPath decode(ByteBuffer in) {
    return new WalkedPath(readBytes(in), readBytes(in), readBytes(in), in.getLong());
  }

  static byte[] readBytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }

  public boolean isRoot() {
    return below.length == 0;
  }

  public Location typed() {
    return Location.of(PathNames.join(typedRoot, below));
  }

  public FilePlace place() {
    return new FilePlace(PathNames.join(typedRoot, below), typedRoot.length);
  }

  public byte[] real() {
    return PathNames.join(realRoot, below);
  }

  byte[] lastName() {
    int start = Bytes.lastIndexOf(below, PathNames.SEPARATOR) + 1;
    return Arrays.copyOfRange(below, start, below.length);
  }

  public String name() {
    return typed().name();
  }

  public Excludes.Spellings spellings() {
    return new Excludes.Spellings(name(), PathNames.name(real()), PathNames.name(below));
  }
}
