package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A file, device or pipe that a walk has found. It is plain data, so that any number of them can
 * wait in a {@link Spool}. Immutable.
 */
public final class FoundFile {
  /**
   * The {@link #volume} of a file that is a volume by itself, and gets its number only if it is
   * counted.
   */
  public static final OptionalInt OWN_VOLUME = OptionalInt.empty();

  public final long pathHash;
  public final FileInfo info;
  public final OptionalInt volume;
  public final boolean alias;

  /** The size of the disk inside, once the file is known to be a disk image. */
  public final OptionalLong guestSize;

  private final byte[] path;

  /** Only an argument or a listed path is followed if it is a link. */
  private final boolean followLink;

  /** Takes the files of a walk, on one thread. It may throw to end the walk. */
  @FunctionalInterface
  public interface Sink {
    void accept(FoundFile file) throws IOException;
  }

  public FoundFile(
      byte[] path,
      long pathHash,
      FileInfo info,
      OptionalInt volume,
      boolean alias,
      boolean followLink) {
    this(path, pathHash, info, volume, alias, followLink, OptionalLong.empty());
  }

  private FoundFile(
      byte[] path,
      long pathHash,
      FileInfo info,
      OptionalInt volume,
      boolean alias,
      boolean followLink,
      OptionalLong guestSize) {
    this.path = path;
    this.pathHash = pathHash;
    this.info = info;
    this.volume = volume;
    this.alias = alias;
    this.followLink = followLink;
    this.guestSize = guestSize;
  }

  public FoundFile asImage(long size) {
    return new FoundFile(path, pathHash, info, volume, alias, followLink, OptionalLong.of(size));
  }

  public String name() {
    return PathNames.name(path);
  }

  public Path path() {
    return PathNames.path(path);
  }

  /** The bytes that a scan will read from it. */
  public long size() {
    return guestSize.orElse(info.size());
  }

  /** The file's own bytes. */
  public Input asInput(FileSystemAccess access, VolumeNames volumes) {
    String name = name();
    int number = volume.isPresent() ? volume.getAsInt() : volumes.idOf(name);
    return new Input(
        name, pathHash, info, number, alias, () -> access.open(path, info, followLink));
  }

  public byte[] encode() {
    ByteBuffer out = ByteBuffer.allocate(26 + path.length + FileInfo.ENCODED_BYTES);
    out.putInt(path.length).put(path).putLong(pathHash).putInt(volume.orElse(-1));
    out.putLong(guestSize.orElse(-1)).put((byte) (alias ? 1 : 0)).put((byte) (followLink ? 1 : 0));
    return info.writeTo(out).array();
  }

  public static @Nullable FoundFile decode(byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(record);
    byte[] path = WalkedPath.readBytes(in);
    long pathHash = in.getLong();
    int volume = in.getInt();
    long guestSize = in.getLong();
    boolean alias = in.get() != 0;
    boolean followLink = in.get() != 0;
    FoundFile file =
        new FoundFile(
            path,
            pathHash,
            FileInfo.readFrom(in),
            volume < 0 ? OWN_VOLUME : OptionalInt.of(volume),
            alias,
            followLink);
    return guestSize < 0 ? file : file.asImage(guestSize);
  }
}
