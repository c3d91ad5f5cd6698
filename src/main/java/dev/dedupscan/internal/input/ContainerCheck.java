package dev.dedupscan.internal.input;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.archive.Archives;
import dev.dedupscan.internal.archive.Compression;
import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.HeaderFields;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.image.ImageCandidates;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.partition.DiskLayout;
import dev.dedupscan.internal.walk.FoundFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Warns of containers whose own bytes are counted. It goes by first bytes that the scan reads
 * anyway.
 */
public final class ContainerCheck {
  private static final int HEAD_BYTES = 4096;

  private final InputSettings settings;
  private final Findings findings;

  ContainerCheck(InputSettings settings, Findings findings) {
    this.settings = settings;
    this.findings = findings;
  }

  /** The same input, which checks its start when that is read. */
  public Input watch(FoundFile file, Input bytes, boolean argument) {
    return bytes.withOpener(() -> new Watched(bytes.opener().open(), file, argument));
  }

  private final class Watched extends Content.Forwarding {
    private final FoundFile file;
    private final boolean argument;

    /** The start of a pipe, while that is still coming. */
    private @Nullable ByteBuffer gathered;

    Watched(Content bytes, FoundFile file, boolean argument) {
      super(bytes);
      this.file = file;
      this.argument = argument;
      gathered = file.info().type() == FileInfo.Type.PIPE ? ByteBuffer.allocate(HEAD_BYTES) : null;
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      int start = into.position();
      int count = super.read(into, position);
      if (gathered != null) {
        gathered.put(into.slice(start, Ints.constrainToRange(count, 0, gathered.remaining())));
        if (count < 0 || !gathered.hasRemaining()) {
          checkPipe(file.name().equals("-") ? "Standard input" : file.name(), gathered.flip());
          gathered = null;
        }
      } else if (position == 0 && count > 0 && file.info().type() != FileInfo.Type.PIPE) {
        checkFile(file, into.slice(start, count), argument);
      }
      return count;
    }
  }

  private void checkFile(FoundFile file, ByteBuffer head, boolean argument) {
    if (settings.decodeImages()) {
      checkForeign(file::name, head);
    }
    if (settings.decodeImages() && file.size() >= 512 && ImageCandidates.formatIn(head) != null) {
      if (file.info().type() == FileInfo.Type.BLOCK_DEVICE) {
        findings.note(
            NoteKind.IMAGE_NOT_DECODED,
            "%s starts like a disk image, but its own bytes are counted. Scan it again by itself to have it decoded.",
            file.name());
      } else if (!ImageCandidates.couldBePart(file)) {
        findings.note(
            NoteKind.IMAGE_NOT_DECODED,
            "%s starts like a disk image but has neither the size nor the name of one, so its own bytes are counted. A name that ends in .img gets it decoded.",
            file.name());
      }
    }
    if (argument
        && (Archives.isTar(head)
            || Archives.isZip(head)
            || Compression.in(head) != null && Archives.hasArchiveName(file.name()))) {
      noteArchive(file.name());
    }
  }

  private void checkPipe(String name, ByteBuffer head) {
    checkStream(name, head, "Scan it as a file");
    Compression compression = Compression.in(head);
    if (Archives.isTar(head) || Archives.isZip(head)) {
      noteArchive(name);
    } else if (compression != null) {
      findings.note(
          NoteKind.ARCHIVE_NOT_OPENED,
          "%s is compressed with %s, so it shows next to no saving. Decompress it in the pipe%s.",
          name,
          compression.label(),
          settings.inside().openArchives()
              ? ""
              : ", or give --open-archives if it is a tar archive");
    }
  }

  /** Checks a member of an archive. */
  public void checkMember(String name, ByteBuffer head) {
    checkStream(name, head, "Unpack it and scan the file");
  }

  /** What can be read only once cannot be followed to its tables and maps. */
  private void checkStream(String name, ByteBuffer head, String remedy) {
    String image = settings.decodeImages() ? ImageCandidates.formatIn(head) : null;
    if (image != null) {
      findings.note(
          NoteKind.IMAGE_NOT_DECODED,
          "%s is a %s image, but can be read only once, so its own bytes are counted. %s to have it decoded.",
          name,
          image,
          remedy);
    } else if (settings.decodeImages()) {
      checkForeign(() -> name, head);
    }
    InputSettings.Inside inside = settings.inside();
    if ((inside.skipFreeSpace() || inside.alignPartitions())
        && DiskLayout.startsIn(head.slice().order(ByteOrder.LITTLE_ENDIAN))) {
      findings.note(
          NoteKind.COUNTED_WHOLE,
          "%s is a disk, but can be read only once, so it is counted whole. %s to have it looked into.",
          name,
          remedy);
    }
  }

  /**
   * The containers that are never decoded. A backup of Proxmox is mostly compressed, and keeps its
   * name.
   */
  private void checkForeign(Supplier<String> name, ByteBuffer head) {
    if (head.limit() < 16) {
      return;
    }
    if (HeaderFields.has(head, 0, "VMA\0\0\0\0")
        || isPacked(head) && name.get().contains(".vma.")) {
      findings.note(
          NoteKind.IMAGE_NOT_DECODED,
          "%s is a Proxmox VMA backup, so its own bytes are counted. Scan the disks that 'vma extract' writes from it.",
          name.get());
    } else if (HeaderFields.has(head, 0, "EVF\t\r\n\377\0")
        || HeaderFields.has(head, 0, "EVF2\r\n\201\0")) {
      findings.note(
          NoteKind.IMAGE_NOT_DECODED,
          "%s is an E01 image, so its own bytes are counted. Scan the disk that ewfmount or ewfexport gives.",
          name.get());
    }
  }

  private static boolean isPacked(ByteBuffer head) {
    return Compression.in(head) != null || HeaderFields.has(head, 0, "\211LZO");
  }

  private void noteArchive(String name) {
    if (!settings.inside().openArchives()) {
      findings.note(
          NoteKind.ARCHIVE_NOT_OPENED,
          "%s is an archive, and its own bytes are counted. --open-archives counts the files that it holds.",
          name);
    }
  }
}
