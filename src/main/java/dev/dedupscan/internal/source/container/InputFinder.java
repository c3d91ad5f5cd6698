package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.util.InliningBarrier;
import dev.dedupscan.internal.source.archive.Archives;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.image.ImageResolver;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.os.StorageWatch;
import dev.dedupscan.internal.source.os.WatchedFiles;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.ShareCheck;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.source.walk.Walker;
import java.io.Closeable;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/** Finds the files that a scan is to count, in one walk, and opens each into inputs. */
public final class InputFinder implements Closeable {
  /** With {@code --images raw} it is given no file, and so offers none. */
  public final ImageResolver images;

  public final ShareCheck shares;
  public final ContainerCheck containers;

  private final ReflinkCounter reflinks;
  private final Set<String> arguments = new HashSet<>();
  private DiskInspector inspector;
  private boolean countsReflinks;
  private final InputSettings settings;
  private final int readers;
  private final WalkContext context;
  private final FileSystemAccess access;

  /** Up to {@code readers} calls to each device are made at once, by the walk and by probes. */
  public InputFinder(InputSettings settings, int readers, WalkContext context, StorageWatch watch) {
    this.settings = settings;
    this.readers = readers;
    this.context = context;
    access =
        new FileSystemAccess(
            settings.read(),
            context.findings(),
            new WatchedFiles(settings.storage().apply(context.findings()), watch));
    shares = new ShareCheck(access.system(), context);
    reflinks = new ReflinkCounter(access.system(), readers, context);
    images =
        new ImageResolver(
            access, settings.walk().paths(), settings.allowOutsideImages(), readers, context);
    containers = new ContainerCheck(settings, context.findings());
    inspector = new DiskInspector(settings.inside(), context, false);
    settings.walk().paths().forEach(path -> arguments.add(PathNames.name(path)));
    if (settings.countBases()) {
      images.countBases();
    }
  }

  /**
   * Has reflinks and deleted data counted too, which a dry run or a spot check would not wait for.
   */
  public void expectFullScan() throws IOException {
    countsReflinks = true;
    inspector =
        new DiskInspector(settings.inside(), context, !context.earlier().beganInFirstRelease());
  }

  /** Walks the paths, and gives the sink each file once it is certain to count. */
  public void find(FoundFile.Sink sink) throws IOException {
    FoundFile.Sink first = settings.decodeImages() ? file -> images.accept(file, sink) : sink;
    Walker.Sink found =
        (file, mount) -> {
          if (countsReflinks && mount.canShareExtents()) {
            reflinks.add(file, mount);
          }
          InliningBarrier.run(() -> first.accept(file));
        };
    new Walker(settings.walk(), access, shares, readers, context, found).walk();
    images.finish(sink);
    reflinks.finish();
  }

  /** Whether the user named it, and not in a path list. */
  public boolean isArgument(FoundFile file) {
    return file.followLink() && arguments.contains(file.name());
  }

  /**
   * Whether it is to be read as an archive, if it proves to be one. Documents in zip form stay
   * files.
   */
  public boolean mayBeArchive(FoundFile file) {
    return settings.inside().openArchives()
        && file.guestSize().isEmpty()
        && file.info().type() != FileInfo.Type.BLOCK_DEVICE
        && (isArgument(file) || Archives.hasArchiveName(file.name()));
  }

  public Input.Opener openerOf(FoundFile file) {
    return file.opener(access);
  }

  /** The file's own bytes. This numbers its volume. */
  public Input bytesOf(FoundFile file) {
    return file.asInput(access, context.volumes());
  }

  /**
   * Gives the sink the inputs that a file holds. First a disk image becomes its guest's view, or an
   * OVA its members. Then each disk is looked into, and may be divided into its partitions.
   */
  public void open(FoundFile file, Input.Sink sink) throws IOException {
    Input bytes = bytesOf(file);
    for (Input input :
        images.decode(
            file,
            file.guestSize().isPresent()
                ? bytes
                : containers.watch(file, bytes, isArgument(file)))) {
      if (settings.inside().alignPartitions()) {
        new DiskDivider(inspector, context, sink).accept(input);
      } else {
        InliningBarrier.run(() -> sink.accept(inspector.inspect(input)));
      }
    }
  }

  @Override
  public void close() throws IOException {
    access.system().close();
    try (reflinks) {
      images.close();
    }
  }
}
