package dev.dedupscan.internal.input;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.image.ImageResolver;
import dev.dedupscan.internal.os.StorageWatch;
import dev.dedupscan.internal.os.WatchedFiles;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.ShareCheck;
import dev.dedupscan.internal.walk.WalkContext;
import dev.dedupscan.internal.walk.Walker;
import java.io.Closeable;
import java.io.IOException;

/** Finds the files that a scan is to count, in one walk, and opens each into inputs. */
public final class InputFinder implements Closeable {
  /** With {@code --images raw} it is given no file, and so offers none. */
  public final ImageResolver images;

  public final ShareCheck shares;

  private final ReflinkCounter reflinks;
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
    if (settings.countBases()) {
      images.countBases();
    }
  }

  /**
   * Has the walk also ask each file what it shares, which a dry run or a spot check would not wait
   * for.
   */
  public void countReflinks() {
    countsReflinks = true;
  }

  /** Walks the paths, and gives the sink each file once it is certain to count. */
  public void find(FoundFile.Sink sink) throws IOException {
    FoundFile.Sink first = settings.decodeImages() ? file -> images.accept(file, sink) : sink;
    Walker.Sink found =
        (file, mount) -> {
          if (countsReflinks && mount.canShareExtents()) {
            reflinks.add(file, mount);
          }
          first.accept(file);
        };
    new Walker(settings.walk(), access, shares, readers, context, found).walk();
    images.finish(sink);
    reflinks.finish();
  }

  /**
   * Gives the sink the inputs that a file holds. First a disk image becomes its guest's view. Then
   * the input goes through a chain of {@link Input.Sink}s, each of which passes on what it makes of
   * it: the same input, a wrapped one, or several that lie inside it.
   */
  public void open(FoundFile file, Input.Sink sink) throws IOException {
    Input bytes = file.asInput(access, context.volumes());
    new DiskInspector(context.findings(), sink)
        .accept(settings.decodeImages() ? images.decode(file, bytes) : bytes);
  }

  @Override
  public void close() throws IOException {
    access.system().close();
    try (reflinks) {
      images.close();
    }
  }
}
