package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads and checks the headers of one image, and of all that it refers to. */
final class ChainReader {
  private final ImageFile top;
  private final OpenFiles files;
  private final Locator locator;
  private final List<Layer> layers = new ArrayList<>();
  private final List<ImageFile> heads = new ArrayList<>();
  private final List<ImageFile> parts = new ArrayList<>();
  private final List<BackingChain.Moved> moved = new ArrayList<>();
  private final Set<FileInfo.Identity> seen = new HashSet<>();

  /** One image of the chain, with the files that it needs besides its base. */
  private record Link(
      Locator.Found image,
      ImageFormat format,
      Layer layer,
      List<ImageFile> parts,
      List<BackingChain.Moved> moved) {}

  private ChainReader(ImageFile top, OpenFiles files, Locator locator) {
    this.top = top;
    this.files = files;
    this.locator = locator;
  }

  static BackingChain read(ImageFile top, ImageFormat format, OpenFiles files, Locator locator)
      throws IOException {
    ChainReader reader = new ChainReader(top, files, locator);
    return reader.follow(reader.open(new Locator.Found(top, top.path()), format));
  }

  private BackingChain follow(Link first) throws IOException {
    for (Link link = first; ; ) {
      if (layers.size() == BackingChain.DEPTH_LIMIT) {
        throw top.refused("has a chain longer than the limit of 1,000 images");
      }
      seen.add(link.image.part().key());
      layers.add(link.layer);
      heads.add(link.image.part());
      parts.addAll(link.parts);
      moved.addAll(link.moved);
      Layer.Base base = link.layer.base();
      if (base == null) {
        return new BackingChain(layers, heads, parts, link.format == ImageFormat.RAW, moved);
      }
      link = findBase(link.image, base);
      parts.add(link.image.part());
    }
  }

  /**
   * Tries the recorded paths, and then looks elsewhere. Without an identifier, that is done only
   * for a path that is gone.
   */
  private Link findBase(Locator.Found child, Layer.Base base) throws IOException {
    ImageException failure = null;
    for (Location name : base.names()) {
      Locator.Found found = null;
      try {
        found = locator.follow(top, child, name);
        return openBase(found, base);
      } catch (ImageException e) {
        if (base.ids().isEmpty() && (found != null || !e.isAboutMissingFile())) {
          throw e;
        }
        failure = failure == null ? e : failure;
      }
    }
    Link link = openAny(child, beside(child, base.names()), base);
    link = link != null ? link : openAny(child, locator.search(child, base, seen), base);
    if (link != null) {
      return link;
    }
    throw failure != null
        ? failure
        : child
            .part()
            .refused(
                "needs a parent that is not among the scanned files; scan the folder of the whole machine");
  }

  /** The files in the child's own folder that have the last name of one of these paths. */
  private List<Locator.Found> beside(Locator.Found child, List<Location> names) throws IOException {
    List<Locator.Found> found = new ArrayList<>();
    for (Location name : names) {
      try {
        Locator.Found candidate = locator.follow(top, child, ParentSearch.lastName(name));
        if (!seen.contains(candidate.part().key())) {
          found.add(candidate);
        }
      } catch (ImageException notThere) {
        // The failure of the recorded path is the one to report.
      }
    }
    return found;
  }

  private @Nullable Link openAny(
      Locator.Found child, List<Locator.Found> candidates, Layer.Base base) throws IOException {
    for (Locator.Found candidate : candidates) {
      try {
        Link link = openBase(candidate, base);
        moved.add(new BackingChain.Moved(child.part(), candidate.part(), !base.ids().isEmpty()));
        return link;
      } catch (ImageException e) {
        if (base.ids().isEmpty()) {
          throw e;
        }
      }
    }
    return null;
  }

  private Link openBase(Locator.Found found, Layer.Base base) throws IOException {
    top.check(!seen.contains(found.part().key()), "its chain of backing files forms a loop");
    ImageFormat stated = base.format();
    Link link = open(found, stated != null ? stated : ImageFormat.of(found.part(), files));
    if (!base.ids().isEmpty() && Collections.disjoint(base.ids(), link.layer.ids())) {
      throw found
          .part()
          .refused(
              "has changed since its child was made, or is another disk: its identifier or CID is not the one that the child records");
    }
    return link;
  }

  private Link open(Locator.Found image, ImageFormat format) throws IOException {
    ImageFile head = image.part();
    List<ImageFile> own = new ArrayList<>();
    List<BackingChain.Moved> ownMoved = new ArrayList<>();
    Layer.PartFinder finder =
        name -> {
          if (parts.size() + own.size() >= BackingChain.PART_LIMIT) {
            throw top.refused("has more than the limit of 100,000 extents");
          }
          ImageFile part = findPart(image, name, ownMoved);
          head.check(
              !seen.contains(part.key()) && !part.key().equals(head.key()),
              "it lists a descriptor of its own chain as an extent");
          own.add(part);
          return part;
        };
    Layer layer =
        switch (format) {
          case RAW -> new Layer.Flat(head, 0, files.size(head));
          case QCOW2 -> new Qcow2Layer(head, files, finder);
          case VMDK -> new VmdkLayer(head, files, finder);
          case VHD -> VhdLayer.read(head, files);
          case VHDX -> new VhdxLayer(new VhdxMetadata(head, files));
          case VDI -> VdiLayer.read(head, files);
          case OVA, QED, PARALLELS -> throw head.unsupported("in the " + format.label + " format");
        };
    locator.meet(head, layer.ids());
    return new Link(image, format, layer, own, ownMoved);
  }

  /**
   * The extents of different disks often have one name, so they are looked for only beside the
   * image.
   */
  private ImageFile findPart(Locator.Found image, Location name, List<BackingChain.Moved> ownMoved)
      throws IOException {
    try {
      return locator.follow(top, image, name).part();
    } catch (ImageException e) {
      List<Locator.Found> found = e.isAboutMissingFile() ? beside(image, List.of(name)) : List.of();
      if (found.isEmpty()) {
        throw e;
      }
      ownMoved.add(new BackingChain.Moved(image.part(), found.get(0).part(), false));
      return found.get(0).part();
    }
  }
}
