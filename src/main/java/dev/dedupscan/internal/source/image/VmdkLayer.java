package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A whole VMDK: its extents end to end. */
final class VmdkLayer implements Layer {
  private final List<Layer> extents = new ArrayList<>();
  private final long[] ends;
  private final @Nullable VmdkDescriptor descriptor;

  VmdkLayer(ImageFile part, OpenFiles files, PartFinder finder) throws IOException {
    Layer self = sparseExtent(part, files);
    if (self != null) {
      descriptor = self instanceof VmdkSparseLayer sparse ? sparse.descriptor(files) : null;
      // The name that it gives itself may be out of date, so the file at hand is the extent.
      if (descriptor == null || self.size() > 0) {
        if (descriptor != null && descriptor.extents().size() > 1) {
          throw part.unsupported("a sparse VMDK that holds data and lists further extents");
        }
        extents.add(self);
        ends = new long[] {self.size()};
        return;
      }
    } else {
      descriptor = VmdkDescriptor.read(part, files, 0, files.size(part));
    }
    long[] found = new long[descriptor.extents().size()];
    long end = 0;
    for (VmdkDescriptor.Extent extent : descriptor.extents()) {
      if (extent.size() > 0) {
        end = Layer.checkedSize(part, end + extent.size(), 1);
        found[extents.size()] = end;
        extents.add(open(extent, files, finder));
      }
    }
    ends = Arrays.copyOf(found, extents.size());
  }

  private static Layer open(VmdkDescriptor.Extent extent, OpenFiles files, PartFinder finder)
      throws IOException {
    Location name = extent.file();
    if (name == null) {
      return new Zeros(extent.size());
    }
    ImageFile file = finder.find(name);
    if (!extent.sparse()) {
      files.require(file, extent.start(), extent.size(), "some of its data");
      return new Layer.Flat(file, extent.start(), extent.size());
    }
    Layer sparse = sparseExtent(file, files);
    if (sparse == null) {
      throw file.damaged("it lacks the signature of a sparse extent");
    }
    file.check(sparse.size() >= extent.size(), "it is a smaller extent than its descriptor says");
    return sparse;
  }

  /** Returns null if the file starts like none. */
  private static @Nullable Layer sparseExtent(ImageFile file, OpenFiles files) throws IOException {
    return switch (HeaderFields.text(files.structure(file, 0, 4, "the header"), 0, 4)) {
      case VmdkSparseLayer.HOSTED_MAGIC -> new VmdkSparseLayer(file, files);
      case VmdkSparseLayer.VMFS_MAGIC -> VmdkSparseLayer.readVmfs(file, files);
      case SeSparseLayer.MAGIC -> new SeSparseLayer(file, files);
      default -> null;
    };
  }

  private record Zeros(long size) implements Layer {
    @Override
    public void locate(long position, long limit, TableCache tables, MappedRange range) {
      range.empty(true, size);
    }
  }

  /** Whether it is one extent of a disk, read without its descriptor. */
  boolean isLoneExtent() {
    return descriptor == null;
  }

  @Override
  public Set<String> ids() {
    return descriptor == null ? Set.of() : descriptor.ids();
  }

  @Override
  public void addNotes(Findings findings) {
    extents.forEach(extent -> extent.addNotes(findings));
  }

  @Override
  public @Nullable Base base() {
    return descriptor == null ? null : descriptor.parent();
  }

  @Override
  public long size() {
    return ends.length == 0 ? 0 : ends[ends.length - 1];
  }

  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange range)
      throws IOException {
    int match = Arrays.binarySearch(ends, position);
    int index = match >= 0 ? match + 1 : -match - 1;
    long start = index == 0 ? 0 : ends[index - 1];
    try {
      extents
          .get(index)
          .locate(position - start, Math.min(limit, ends[index]) - start, tables, range);
    } finally {
      range.end = Math.min(range.end + start, ends[index]);
    }
  }
}
