package dev.dedupscan.internal.image;

import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.walk.FoundFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.UUID;

/** A file that holds some of a virtual disk: the image itself, an extent or a base. */
record ImageFile(Path path, FileInfo info, boolean followLink) {
  static final String RAW_REMEDY = "--images raw counts the file's own bytes instead";

  ImageFile(FoundFile file) {
    this(file.path(), file.info(), file.followLink());
  }

  /** The same for all paths to one file. */
  FileInfo.Identity key() {
    FileInfo.Identity identity = info.identity();
    if (identity != null) {
      return identity;
    }
    Path location;
    try {
      location = path.toRealPath();
    } catch (IOException vanished) {
      location = path.toAbsolutePath();
    }
    UUID hash = UUID.nameUUIDFromBytes(PathNames.bytes(location));
    return new FileInfo.Identity(hash.getMostSignificantBits(), hash.getLeastSignificantBits());
  }

  /** The path that this image spells with the given bytes, whatever the locale. */
  Path reference(byte[] name) throws ImageException {
    try {
      return PathNames.path(name);
    } catch (IllegalArgumentException e) {
      throw damaged("it refers to a name that no file can have");
    }
  }

  /** Throws, with the given cause of damage, unless the file is {@code sound}. */
  void check(boolean sound, String otherwise) throws ImageException {
    if (!sound) {
      throw damaged(otherwise);
    }
  }

  ImageException damaged(String cause) {
    return refused("is damaged: " + cause);
  }

  ImageException unsupported(String feature) {
    return refused("is " + feature + ", which is not supported");
  }

  ImageException refused(String predicate) {
    String name = PathNames.name(Objects.requireNonNullElse(path.getFileName(), path));
    return new ImageException("disk image " + name + " " + predicate + "; " + RAW_REMEDY);
  }
}
