package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.findings.Findings;
import java.util.function.BooleanSupplier;

/** A range of an input that waits for the readers, or is being handed out to them. */
public final class QueuedInput {
  final OpenInput source;
  final Input.Range range;
  final DeadArea deadArea = new DeadArea();

  /** Only the dispatcher writes this. */
  volatile long next;

  volatile boolean cancelled;

  QueuedInput(Input.Range range, Findings findings, BooleanSupplier stopped) {
    this.range = range;
    source = new OpenInput(range, findings, stopped);
    next = range.from();
    // This keeps it open from one range to the next, until the dispatcher is done with it.
    source.retain();
  }

  /** Has no more of it handed out. What the readers already have is still counted. */
  public void cancel() {
    cancelled = true;
  }

  /** Every block that starts before this offset has been handed out. */
  public long reached() {
    return next;
  }
}
