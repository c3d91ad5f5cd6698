package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.os.Devices;
import dev.dedupscan.internal.source.os.FileInfo;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * What the stages of a walk need from the scan that it belongs to.
 *
 * @param startedMillis when the scan's first run began
 */
public record WalkContext(
    Findings findings,
    VolumeNames volumes,
    ScratchSpace scratch,
    EarlierRuns earlier,
    BooleanSupplier stopped,
    Devices devices,
    long startedMillis) {
  public WalkContext(
      Findings findings,
      VolumeNames volumes,
      ScratchSpace scratch,
      EarlierRuns earlier,
      BooleanSupplier stopped) {
    this(findings, volumes, scratch, earlier, stopped, new Devices(), System.currentTimeMillis());
  }

  public WalkContext startedAt(long millis) {
    return new WalkContext(findings, volumes, scratch, earlier, stopped, devices, millis);
  }

  /** What the earlier runs of a resumed scan left, to spare this one work. By default, nothing. */
  public interface EarlierRuns {
    EarlierRuns NONE = new EarlierRuns() {};

    default boolean isResumed() {
      return false;
    }

    /** Whether release 1.0.0 began the scan, which noted less in its journal. */
    default boolean beganInFirstRelease() throws IOException {
      return false;
    }

    /** Whether any of the file at this path has been read. */
    default boolean hasBegun(long pathHash) throws IOException {
      return false;
    }

    /** Whether this file is best looked at last, since it has been read or has hung. */
    default boolean canWait(long pathHash, Supplier<String> name) throws IOException {
      return false;
    }

    /** Whether a call on this path, as it is typed, was hanging when a run stopped. */
    default boolean hasHung(Supplier<String> name) throws IOException {
      return false;
    }

    /** Whether this seems to be a hard link to a file that has been read by another path. */
    default boolean wasReadUnderOtherName(long pathHash, FileInfo info) throws IOException {
      return false;
    }

    /** Whether an earlier run learned this fact, which is a hash of whatever it states. */
    default boolean knows(long fact) throws IOException {
      return false;
    }

    default void learn(long fact) throws IOException {}

    /**
     * Says that a device or an OVA is decoded, which release 1.0.0 would go on to read as it is.
     */
    default void decodesContainers() throws IOException {}

    /** Says that two files on this device have one inode number. */
    default void inodesRepeat(long device) {}
  }

  public void checkRunning() throws InterruptedIOException {
    Failures.throwIfStopped(stopped.getAsBoolean());
  }
}
