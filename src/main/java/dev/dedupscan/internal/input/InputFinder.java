package dev.dedupscan.internal.input;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.image.ImageResolver;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.WalkContext;
import dev.dedupscan.internal.walk.Walker;
import java.io.Closeable;
import java.io.IOException;

/** Finds the files that a scan is to count, in one walk, and opens each into inputs. */
public final class InputFinder implements Closeable {
  /** With {@code --images raw} it is given no file, and so offers none. */
  public final ImageResolver images;

  private final InputSettings settings;
  private final WalkContext context;
  private final FileSystemAccess access;

  /** Up to {@code probes} files are probed at once. */
  public InputFinder(InputSettings settings, int probes, WalkContext context) {
    this.settings = settings;
    this.context = context;
    access = new FileSystemAccess(settings.read(), context.findings());
    images =
        new ImageResolver(
            access, settings.walk().paths(), settings.allowOutsideImages(), probes, context);
  }

  /** Walks the paths on this thread, and gives the sink each file once it is certain to count. */
  public void find(FoundFile.Sink sink) throws IOException {
    FoundFile.Sink first = settings.decodeImages() ? file -> images.accept(file, sink) : sink;
    new Walker(settings.walk(), access, context, first).walk();
    images.finish(sink);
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
    images.close();
  }
}
