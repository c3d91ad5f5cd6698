package dev.dedupscan.internal.image;

import dev.dedupscan.internal.os.FileInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * An image and its bases, from the top down. Immutable, and holds no file open.
 *
 * @param heads the file that each layer was read from
 * @param parts every file that it needs besides the top one
 * @param rawBase whether the last layer is a raw disk
 */
record BackingChain(
    List<Layer> layers, List<ImageFile> heads, List<ImageFile> parts, boolean rawBase) {
  static final int DEPTH_LIMIT = 1000;
  static final int PART_LIMIT = 100_000;

  /** Reads and checks the headers of the image {@code top} and of all that it refers to. */
  static BackingChain read(
      ImageFile top, ImageFormat topFormat, OpenFiles files, ImageReferences references)
      throws IOException {
    List<Layer> layers = new ArrayList<>();
    List<ImageFile> heads = new ArrayList<>();
    List<ImageFile> parts = new ArrayList<>();
    Set<FileInfo.Identity> seen = new HashSet<>();
    ImageReferences.Found image = new ImageReferences.Found(top, top.path());
    ImageFormat format = topFormat;
    OptionalLong expectedId = OptionalLong.empty();
    while (true) {
      ImageReferences.Found from = image;
      ImageFile head = from.part();
      top.check(seen.add(head.key()), "its chain of backing files forms a loop");
      if (layers.size() == DEPTH_LIMIT) {
        throw top.refused("has a chain longer than the limit of 1,000 images");
      }
      VmdkLayer.ExtentFinder extents =
          name -> {
            if (parts.size() >= PART_LIMIT) {
              throw top.refused("has more than the limit of 100,000 extents");
            }
            ImageFile extent = references.follow(top, from, name).part();
            head.check(
                !seen.contains(extent.key()),
                "it lists a descriptor of its own chain as an extent");
            parts.add(extent);
            return extent;
          };
      Layer layer = layer(head, format, files, extents);
      if (expectedId.isPresent()
          && layer instanceof VmdkLayer parent
          && !parent.contentId().equals(expectedId)) {
        throw head.refused("has changed since its child was made: its CID is not their parentCID");
      }
      layers.add(layer);
      heads.add(head);
      Layer.Base base = layer.base();
      if (base == null) {
        return new BackingChain(layers, heads, parts, format == ImageFormat.RAW);
      }
      image = references.follow(top, from, base.name());
      parts.add(image.part());
      ImageFormat stated = base.format();
      format = stated != null ? stated : ImageFormat.of(image.part(), files);
      expectedId = base.contentId();
    }
  }

  private static Layer layer(
      ImageFile part, ImageFormat format, OpenFiles files, VmdkLayer.ExtentFinder finder)
      throws IOException {
    return switch (format) {
      case RAW -> new Layer.Flat(part, 0, files.size(part));
      case QCOW2 -> new Qcow2Layer(part, files);
      case VMDK -> new VmdkLayer(part, files, finder);
      case VHD -> VhdLayer.read(part, files);
      case VHDX -> VhdxLayer.read(part, files);
      case ESXI_SNAPSHOT, QED, VDI, PARALLELS ->
          throw part.unsupported("in the " + format.label + " format");
    };
  }

  /** The guest size. */
  long size() {
    return layers.get(0).size();
  }

  /** Whether it is one extent of a split VMDK, read without its descriptor. */
  boolean isLoneExtent() {
    return layers.get(0) instanceof VmdkLayer vmdk && vmdk.isLoneExtent();
  }
}
