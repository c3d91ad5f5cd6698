package dev.dedupscan.internal.session;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.InputSink;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.image.DiskNotes;
import dev.dedupscan.internal.image.ImageResolver;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.walk.Walker;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.BooleanSupplier;

/** The way from a scan's paths to its inputs: the walk, then disk images. It may be gone twice. */
final class Sources {
  /** Whether an input can be read only once. */
  final boolean hasStream;

  private final ScanConfig.Inputs options;
  private final FileSystemAccess access;
  private final ScratchSpace scratch;

  Sources(ScanConfig.Inputs options, Findings findings, ScratchSpace scratch) {
    this.options = options;
    this.scratch = scratch;
    this.access = new FileSystemAccess(options.read(), findings);
    this.hasStream = Walker.check(options.walk(), access);
  }

  /** Passes on each input. Throws {@link InterruptedIOException} once {@code stopped} says so. */
  void walk(Findings findings, VolumeNames volumes, BooleanSupplier stopped, InputSink sink)
      throws IOException {
    Walker walker = new Walker(options.walk(), access, findings, volumes, scratch);
    InputSink noted = unless(stopped, volumes.numbering(new DiskNotes(findings, sink)));
    if (!options.decodeImages()) {
      walker.walkUnnumbered(noted);
      return;
    }
    try (ImageResolver images =
        new ImageResolver(
            access,
            findings,
            options.walk().paths(),
            options.allowOutsideImages(),
            scratch,
            noted)) {
      walker.walkUnnumbered(unless(stopped, images));
      images.finish();
    }
  }

  /** Sizes the input without reading it. */
  InputSize survey(Findings findings, BooleanSupplier stopped) throws IOException {
    InputSize size = new InputSize();
    walk(findings, new VolumeNames(), stopped, (path, input) -> size.add(input));
    return size;
  }

  private static InputSink unless(BooleanSupplier stopped, InputSink sink) {
    return (path, input) -> {
      if (stopped.getAsBoolean()) {
        throw new InterruptedIOException("the scan has been stopped");
      }
      sink.accept(path, input);
    };
  }
}
