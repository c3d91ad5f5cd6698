package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import java.util.List;

/**
 * An image and its bases, from the top down. Immutable, and holds no file open.
 *
 * @param heads the file that each layer was read from
 * @param parts every file that it needs besides the top one
 * @param rawBase whether the last layer is a raw disk
 * @param moved the files that were not where an image says
 */
record BackingChain(
    List<Layer> layers,
    List<ImageFile> heads,
    List<ImageFile> parts,
    boolean rawBase,
    List<Moved> moved) {
  static final int DEPTH_LIMIT = 1000;
  static final int PART_LIMIT = 100_000;

  /**
   * A file that stands in for the one that {@code child} names.
   *
   * @param confirmed whether it has the identifier that the child asks for
   */
  record Moved(ImageFile child, ImageFile found, boolean confirmed) {}

  /** The guest size. */
  long size() {
    return layers.get(0).size();
  }

  /** Whether it is one extent of a VMDK, read without its descriptor. */
  boolean isLoneExtent() {
    return layers.get(0) instanceof VmdkLayer vmdk && vmdk.isLoneExtent();
  }

  /** Whether it is a plain file, as an OVA may hold beside its images. */
  boolean isPlain() {
    return rawBase && layers.size() == 1;
  }

  void addNotes(Findings findings) {
    layers.forEach(layer -> layer.addNotes(findings));
    for (Moved each : moved) {
      findings.note(
          each.confirmed ? NoteKind.PARENT_FOUND : NoteKind.PARENT_UNCONFIRMED,
          each.confirmed
              ? "The parent of %s is not at a path that it records. It was found as %s, and has the right identifier."
              : "A parent or part of %s is gone from its recorded path, so %s was used. It has the same name, and the format has no identifier to confirm it.",
          each.child.name(),
          each.found.name());
    }
    String name = heads.get(0).name();
    if (isLoneExtent()) {
      findings.note(
          NoteKind.EXTENT_WITHOUT_DESCRIPTOR,
          "%s is one extent of a split VMDK or a snapshot and was read without its descriptor, as a disk of its own with no parent.",
          name);
    }
    if (heads.get(0).isDevice()) {
      findings.note(
          NoteKind.IMAGE_ON_DEVICE,
          "%s holds a disk image, which was decoded. If it is a raw disk whose guest wrote that header, scan it with --images raw.",
          name);
    }
  }
}
