package dev.dedupscan.internal.input;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.image.ImageProber;
import dev.dedupscan.internal.image.ImageResolver;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.Walker;
import java.io.Closeable;
import java.io.IOException;

/** Finds the files that a scan is to count, in one walk, and opens each into inputs. */
public final class InputFinder implements Closeable {
  /** With {@code --images raw} it is given no file, and so offers none. */
  public final ImageResolver images;

  public final VolumeNames volumes;

  private final InputSettings settings;
  private final Findings findings;
  private final ScratchSpace scratch;
  private final Context context;
  private final FileSystemAccess access;

  /** The scan that the files are for. */
  public interface Context extends Walker.Control, ImageProber.Facts {
    /** Takes a file that is certain to be counted, on the thread that called {@link #find}. */
    void found(FoundFile file) throws IOException;
  }

  /** Up to {@code probes} files are probed at once. */
  public InputFinder(
      InputSettings settings,
      int probes,
      Findings findings,
      VolumeNames volumes,
      ScratchSpace scratch,
      Context context) {
    this.settings = settings;
    this.findings = findings;
    this.volumes = volumes;
    this.scratch = scratch;
    this.context = context;
    access = new FileSystemAccess(settings.read(), findings);
    ImageResolver.Options options =
        new ImageResolver.Options(
            settings.walk().paths(), settings.allowOutsideImages(), probes, context);
    images = new ImageResolver(options, access, findings, scratch, context, context::found);
  }

  /** Walks the paths on the calling thread, and returns when every file has been found. */
  public void find() throws IOException {
    FoundFile.Sink sink = settings.decodeImages() ? images : context::found;
    Walker.walk(settings.walk(), access, findings, volumes, scratch, context, sink);
    images.finish();
  }

  /**
   * Gives the sink the inputs that a file holds. First a disk image becomes its guest's view. Then
   * the input goes through a chain of {@link Input.Sink}s, each of which passes on what it makes of
   * it: the same input, a wrapped one, or several that lie inside it.
   */
  public void open(FoundFile file, Input.Sink sink) throws IOException {
    Input bytes = file.asInput(access, volumes);
    new DiskInspector(findings, sink)
        .accept(settings.decodeImages() ? images.decode(file, bytes) : bytes);
  }

  @Override
  public void close() throws IOException {
    images.close();
  }
}
