package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.History;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.storage.Devices;
import dev.dedupscan.internal.source.storage.Storage;
import java.io.InterruptedIOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * What the stages of a walk need from the scan that it belongs to.
 *
 * @param readers how many calls to each device are made at once, by the walk and by probes
 * @param earlier what the earlier runs of a resumed scan left
 */
public record WalkContext(
    ScanOptions options,
    FileAccess access,
    Findings findings,
    Selection selection,
    Volumes volumes,
    Devices devices,
    int readers,
    ScratchSpace scratch,
    History earlier,
    BooleanSupplier stopped,
    Clock clock) {

  public WalkContext(
      ScanOptions options,
      FileAccess access,
      Findings findings,
      Volumes volumes,
      int readers,
      ScratchSpace scratch,
      History earlier,
      BooleanSupplier stopped,
      Clock clock) {
    this(
        options,
        access,
        findings,
        new Selection(options, findings),
        volumes,
        new Devices(access.storage),
        readers,
        scratch,
        earlier,
        stopped,
        clock);
  }

  public Cataloguer catalog() {
    return volumes.catalog();
  }

  /** Adds to the findings what reading an input has shown. A catalogue keeps that for a rescan. */
  public void report(Input input, Consumer<Findings> found) {
    found.accept(findings);
    catalog().note(input.volume(), found);
  }

  public Storage storage() {
    return access.storage;
  }

  public void checkRunning() throws InterruptedIOException {
    Failures.throwIfStopped(stopped.getAsBoolean());
  }
}
