package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The containers that can be told from a file's content. */
enum ImageFormat {
  RAW("raw"),
  QCOW2("qcow2"),
  VMDK("VMDK"),
  VHD("VHD"),
  VHDX("VHDX"),
  VDI("VDI"),
  OVA("OVA"),
  QED("QED"),
  PARALLELS("Parallels");

  /** The bytes at a file's start that {@link #ofSignature} needs. */
  static final int SIGNATURE_BYTES = 68;

  private static final int HEAD_BYTES = 4096;

  final String label;

  ImageFormat(String label) {
    this.label = label;
  }

  static ImageFormat of(ImageFile part, OpenFiles files) throws IOException {
    long size = files.size(part);
    ByteBuffer head = files.structure(part, 0, (int) Math.min(size, HEAD_BYTES), "the header");
    ImageFormat format = ofSignature(head, 0, head.limit());
    if (part.isDevice()) {
      // A volume is larger than its image, and its end may hold anything from an earlier use.
      ByteBuffer tail =
          format == RAW && size >= Layer.SECTOR ? lastSector(part, files, size) : null;
      return tail != null && VhdLayer.isFooter(tail) && VhdLayer.endsFixedDisk(tail, size)
          ? VHD
          : format;
    }
    if (size >= Layer.SECTOR && size % Layer.SECTOR == 0) {
      // The guest of a fixed VHD owns the first bytes, and may have put any signature there.
      ByteBuffer tail = lastSector(part, files, size);
      if (tail != null
          && VhdLayer.isFooter(tail)
          && (format == RAW || VhdLayer.endsFixedDisk(tail, size))) {
        return VHD;
      }
    }
    return format != RAW
        ? format
        : Appliance.startsIn(part, head) ? OVA : VmdkDescriptor.startsIn(head) ? VMDK : RAW;
  }

  /**
   * Null if it is unreadable. One bad sector must not cost a whole disk that is not named like a
   * VHD.
   */
  private static @Nullable ByteBuffer lastSector(ImageFile part, OpenFiles files, long size)
      throws IOException {
    try {
      return files.structure(part, size - Layer.SECTOR, Layer.SECTOR, "the footer");
    } catch (IOException e) {
      if (!SystemError.mayPass(e) || ImageCandidates.hasVhdName(part.path().name())) {
        throw e;
      }
      return null;
    }
  }

  /** Judges by the binary signature in {@code length} bytes at {@code at}. */
  static ImageFormat ofSignature(ByteBuffer bytes, int at, int length) {
    if (length < SIGNATURE_BYTES) {
      return length >= 4 && HeaderFields.has(bytes, at, "QFI\373") ? QCOW2 : RAW;
    }
    // Text can begin with the four letters too, but not with a small binary version after them.
    boolean versioned = bytes.get(at + 6) == 0 && bytes.get(at + 7) == 0;
    if (HeaderFields.has(bytes, at, "QFI\373")) {
      return QCOW2;
    } else if (versioned && HeaderFields.has(bytes, at, "KDMV")) {
      return VMDK;
    } else if (HeaderFields.has(bytes, at, "conectix\0")) {
      return VHD;
    } else if (HeaderFields.has(bytes, at, "vhdxfile")
        && bytes.get(at + SIGNATURE_BYTES - 1) == 0) {
      return VHDX;
    } else if (versioned
        && (HeaderFields.has(bytes, at, "COWD")
            || HeaderFields.has(bytes, at, "\276\272\376\312\0\0"))) {
      return VMDK;
    } else if (HeaderFields.has(bytes, at, "QED\0\0")) {
      return QED;
    } else if (HeaderFields.has(bytes, at + 64, "\177\020\332\276")) {
      return VDI;
    }
    return HeaderFields.has(bytes, at, "WithoutFreeSpace\2")
            || HeaderFields.has(bytes, at, "WithouFreSpacExt\2")
        ? PARALLELS
        : RAW;
  }
}
