package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.InputSink;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.util.Failures;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Inputs that wait for the end of the walk: the first in memory, the rest in a scratch file. */
final class HeldFiles implements Closeable {
  static final int IN_MEMORY = 4096;

  private final FileAccess access;
  private final ScratchSpace scratch;
  private final List<Held> first = new ArrayList<>();
  private @Nullable Spool spool;
  private long spooled;

  private record Held(Path path, Input input) {}

  private record Spool(Path file, DataOutputStream out) {}

  HeldFiles(FileAccess access, ScratchSpace scratch) {
    this.access = access;
    this.scratch = scratch;
  }

  void add(Path path, Input input) throws IOException {
    if (first.size() < IN_MEMORY) {
      first.add(new Held(path, input));
      return;
    }
    try {
      if (spool == null) {
        Path file = scratch.newFile();
        spool =
            new Spool(
                file, new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file))));
      }
      write(spool.out, path, input);
      spooled++;
    } catch (IOException e) {
      throw cannotSpool(e);
    }
  }

  /** Gives all to {@code sink} in the order of their arrival. It may be called again. */
  void replay(InputSink sink) throws IOException {
    for (Held held : first) {
      sink.accept(held.path, held.input);
    }
    if (spool == null) {
      return;
    }
    try {
      spool.out.flush();
    } catch (IOException e) {
      throw cannotSpool(e);
    }
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(spool.file)))) {
      for (long i = 0; i < spooled; i++) {
        Held held = read(in);
        sink.accept(held.path, held.input);
      }
    }
  }

  private static IOException cannotSpool(IOException cause) {
    return Failures.explain(
        "cannot write the list of possible disk images",
        cause,
        "Choose another --spill-dir, or use --images raw.");
  }

  private static void write(DataOutputStream out, Path path, Input input) throws IOException {
    writeBytes(out, PathNames.bytes(path));
    writeBytes(out, input.name().getBytes(StandardCharsets.UTF_8));
    FileInfo info = input.info();
    FileInfo.Identity identity = info.identity();
    out.writeBoolean(identity != null);
    if (identity != null) {
      out.writeLong(identity.device());
      out.writeLong(identity.inode());
    }
    out.writeUTF(info.type().name());
    out.writeLong(info.size());
    out.writeLong(info.allocated());
    out.writeLong(info.modifiedNanos());
    out.writeLong(info.links());
    out.writeLong(input.place());
    out.writeInt(input.volume());
    out.writeBoolean(input.repeat());
  }

  private Held read(DataInputStream in) throws IOException {
    Path path = PathNames.path(in.readNBytes(in.readInt()));
    String name = new String(in.readNBytes(in.readInt()), StandardCharsets.UTF_8);
    FileInfo.Identity identity =
        in.readBoolean() ? new FileInfo.Identity(in.readLong(), in.readLong()) : null;
    FileInfo.Type type = FileInfo.Type.valueOf(in.readUTF());
    FileInfo info =
        new FileInfo(type, in.readLong(), in.readLong(), in.readLong(), in.readLong(), identity);
    return new Held(
        path,
        new Input(
            name,
            in.readLong(),
            info,
            in.readInt(),
            in.readBoolean(),
            () -> access.open(path, info)));
  }

  private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  @Override
  public void close() throws IOException {
    Spool open = spool;
    spool = null;
    first.clear();
    if (open != null) {
      try {
        open.out.close();
      } finally {
        Files.deleteIfExists(open.file);
      }
    }
  }
}
