package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.scratch.Spool;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.PathNames;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A file, device or pipe that a walk has found. It is plain data, so that any number of them can
 * wait in a {@code Spool}.
 *
 * @param volume empty for a file that is a volume by itself, which is numbered only if it is
 *     counted
 * @param followLink whether it may be a link, as only an argument or a listed path may
 * @param guestSize the size of the disk inside, once the file is known to be a disk image
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, or compares two of these.
public record FoundFile(
    byte[] pathBytes,
    long pathHash,
    FileInfo info,
    OptionalInt volume,
    boolean alias,
    boolean followLink,
    OptionalLong guestSize) {
  /** Takes the files of a walk, one at a time. It may throw to end the walk. */
  @FunctionalInterface
  public interface Sink {
    void accept(FoundFile file) throws IOException;
  }

  public FoundFile asImage(long size) {
    return new FoundFile(
        pathBytes, pathHash, info, volume, alias, followLink, OptionalLong.of(size));
  }

  public String name() {
    return PathNames.name(pathBytes);
  }

  public Path path() {
    return PathNames.path(pathBytes);
  }

  /** The bytes that a scan will read from it. */
  public long size() {
    return guestSize.orElse(info.size());
  }

  /** The file's own bytes. */
  public Input asInput(FileSystemAccess access, VolumeNames volumes) {
    return new Input(name(), pathHash, info, volumeIn(volumes), alias, opener(access));
  }

  public Input.Opener opener(FileSystemAccess access) {
    return () -> access.open(pathBytes, info, followLink);
  }

  /** The number of its volume, which this may give out. */
  public int volumeIn(VolumeNames volumes) {
    return volume.isPresent() ? volume.getAsInt() : volumes.idOf(name());
  }

  public byte[] encode() {
    ByteBuffer out =
        ByteBuffer.allocate(4 * Long.BYTES + pathBytes.length + FileInfo.ENCODED_BYTES);
    out.putInt(volume.orElse(-1)).putLong(guestSize.orElse(-1));
    out.putInt(pathBytes.length).put(pathBytes).putLong(pathHash);
    return info.writeTo(out).put((byte) (alias ? 1 : 0)).put((byte) (followLink ? 1 : 0)).array();
  }

  public static @Nullable FoundFile decode(byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    ByteBuffer in = ByteBuffer.wrap(record);
    int volume = in.getInt();
    long guestSize = in.getLong();
    return new FoundFile(
        WalkedPath.readBytes(in),
        in.getLong(),
        FileInfo.readFrom(in),
        volume < 0 ? OptionalInt.empty() : OptionalInt.of(volume),
        in.get() != 0,
        in.get() != 0,
        guestSize < 0 ? OptionalLong.empty() : OptionalLong.of(guestSize));
  }

  /** Gives the sink each file that the reader has left, unless the scan is stopped. */
  public static void forEach(Spool.Reader files, WalkContext context, Sink sink)
      throws IOException {
    for (FoundFile file = decode(files.next()); file != null; file = decode(files.next())) {
      context.checkRunning();
      sink.accept(file);
    }
  }
}
