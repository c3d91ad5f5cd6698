package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Fact;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.History;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.image.ImageCandidates;
import dev.dedupscan.internal.source.partition.DiskLayout;
import dev.dedupscan.internal.source.partition.Region;
import dev.dedupscan.internal.source.walk.Container;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has each disk looked into. With {@code --align-partitions}, it makes an input of each partition
 * and logical volume, and of each range between them, so that all are cut from their own start.
 * Every byte of the disk lies in exactly one.
 */
record DiskDivider(DiskInspector inspector, WalkContext context) implements Container {

  private static final long UNDIVIDED = 0;

  /**
   * Some of a disk.
   *
   * @param path leads from the disk to its bytes
   * @param region null for a range between regions
   */
  private record Piece(List<Mapping> path, @Nullable Region region) {
    long size() {
      return path.get(path.size() - 1).size();
    }

    long key() {
      long key = 1;
      for (Mapping mapping : path) {
        for (Mapping.Stripe stripe : mapping.stripes()) {
          key =
              SplitMix.of(
                  SplitMix.of(SplitMix.of(key, stripe.start()), stripe.end()), stripe.chunk());
        }
      }
      return key;
    }

    Content viewOf(Content disk) {
      Content view = disk;
      for (Mapping mapping : path) {
        view = mapping.view(view);
      }
      return view;
    }
  }

  @Override
  public boolean mustRead(FoundFile file) {
    return context.options().get(Options.ALIGN_PARTITIONS)
        && (file.guestSize().isPresent()
            || file.info().type() == FileInfo.Type.BLOCK_DEVICE
            || ImageCandidates.hasSizeOfDisk(file.size()));
  }

  @Override
  public void open(FoundFile file, Input disk, Input.Sink next) throws IOException {
    History earlier = context.earlier();
    if (!mustRead(file)
        || !DiskInspector.mayBeDisk(disk)
        || earlier.knows(Fact.PARTITIONED, disk.pathHash(), UNDIVIDED)) {
      next.accept(inspector.inspect(disk));
      return;
    }
    DiskLayout layout;
    try (Content bytes = disk.opener().open()) {
      layout = inspector.layoutOf(disk, bytes);
    } catch (NoSuchFileException e) {
      context.findings().changed(disk.name(), "vanished before it was read", !disk.startsFile());
      return;
    } catch (IOException e) {
      context.checkRunning();
      fail(
          disk,
          Failures.reason(e)
              + ", while looking for its partitions; without --align-partitions the rest of it is read",
          disk.size());
      return;
    }
    context.checkRunning();
    List<Piece> pieces = new ArrayList<>();
    if (layout != null && !layout.root.inner().isEmpty()) {
      addPieces(disk, layout.root, List.of(), pieces);
    }
    long places = pieces.stream().mapToLong(Piece::key).reduce(UNDIVIDED, SplitMix::of);
    if (earlier.knows(Fact.PARTITIONED, disk.pathHash())
        && !earlier.knows(Fact.PARTITIONED, disk.pathHash(), places)) {
      fail(
          disk,
          "its partitions are not those that an earlier run found, so no more of it is read",
          0);
      return;
    }
    earlier.learn(Fact.PARTITIONED, disk.pathHash());
    earlier.learn(Fact.PARTITIONED, disk.pathHash(), places);
    if (pieces.isEmpty()) {
      noteIfDoubtful(disk, layout);
      next.accept(inspector.inspect(disk));
    } else {
      passOn(disk, pieces, next);
    }
  }

  private void fail(Input disk, String reason, long lostBytes) {
    context.findings().error(disk.name(), reason, disk.alias() ? 0 : lostBytes, !disk.startsFile());
  }

  private void addPieces(Input disk, Region region, List<Mapping> path, List<Piece> pieces) {
    if (region.inner().isEmpty()) {
      pieces.add(new Piece(path, region));
      return;
    }
    // These are read in the order in which they lie, which spares a disk's heads.
    TreeMap<Long, Runnable> inOrder = new TreeMap<>();
    for (Mapping gap : region.gaps()) {
      inOrder.put(
          gap.stripes().get(0).start(), () -> pieces.add(new Piece(extended(path, gap), null)));
    }
    for (Region inner : region.inner()) {
      if (inner.isPlaced()) {
        inOrder.put(
            inner.mapping().stripes().get(0).start(),
            () -> addPieces(disk, inner, extended(path, inner.mapping()), pieces));
      } else {
        inspector.listUnplaced(disk, inner);
        noteUndivided(disk, inner);
      }
    }
    inOrder.values().forEach(Runnable::run);
  }

  private static List<Mapping> extended(List<Mapping> path, Mapping step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }

  private void noteIfDoubtful(Input disk, @Nullable DiskLayout layout) {
    if (layout != null
        && layout.root.doubt() != null
        && layout.isDisk()
        && layout.root.mayHideRegions()) {
      noteUndivided(disk, layout.root);
    }
  }

  private void noteUndivided(Input disk, Region region) {
    context.report(
        disk,
        found ->
            found.note(
                NoteKind.COUNTED_WHOLE,
                "--align-partitions leaves %s (%s) as it is: %s.",
                disk.fullName(),
                region.place(),
                String.valueOf(region.doubt())));
  }

  private void passOn(Input disk, List<Piece> pieces, Input.Sink next) throws IOException {

    for (int i = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      Region region = piece.region;
      String place =
          region != null
              ? region.place()
              : "the range at " + piece.path.get(piece.path.size() - 1).stripes().get(0).start();
      Input input =
          disk.holding(disk.kind(), piece.size(), () -> piece.viewOf(disk.opener().open()))
              .asPiece(place, i == 0 ? 0 : piece.key());
      next.accept(region == null ? input : inspector.inspect(input, disk, region));
    }
  }
}
