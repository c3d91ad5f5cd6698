package dev.dedupscan.internal.run.session;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.model.FileMarks;
import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.scratch.Spool;
import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.run.engine.QueuedInput;
import dev.dedupscan.internal.source.container.InputFinder;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.image.ImageResolver;
import dev.dedupscan.internal.source.os.Devices;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.PerDevice;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.store.checkpoint.Journal;
import dev.dedupscan.report.Origin;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the engine supplied while the paths are walked, on two threads.
 *
 * <p>The <i>walker</i> never waits for the readers. It puts each file that is certain to be counted
 * in the backlog of its device, so it learns the total size as early as it can. The <i>feeder</i>
 * moves files from the backlogs to the engine, leaving out what has been read already. It waits for
 * no one device.
 *
 * <p>A large file is certain only after the walk, since a disk image that is met later may use it
 * as its base. When the readers of a device would otherwise be idle, the feeder has them read such
 * files <i>early</i>. The few that prove to be bases go to the {@link Retraction}.
 */
final class InputFeeder implements Closeable {
  /** Early reads begin after this long. Waiting for a shorter walk costs less than a retraction. */
  private static final long EARLY_AFTER_NANOS = 500_000_000;

  /** Polling lets files gather, where waking the feeder for each would cost more than its stat. */
  private static final long POLL_MILLIS = 5;

  private static final int FILES_PER_TURN = 128;
  private static final long JOIN_MILLIS = 500;

  /** The journal stores this number to say that a run of the scan has read files early. */
  private static final long READS_EARLY = 3;

  final FileMarks marks = new FileMarks();

  private final ScanSession session;
  private final Workspace workspace;
  private final Journal journal;
  private final Engine engine;
  private final Retraction retraction;
  private final InputFinder finder;
  private final Devices devices;
  private final @Nullable ArchiveFeeder archives;
  private final PerDevice<Spool> backlogs;

  /** The early read under way on each device. Only the feeder uses it. */
  private final @Nullable EarlyRead[] earlyReads = new EarlyRead[Devices.LIMIT];

  private final InputSize size = new InputSize();
  private final CountDownLatch walkEnded = new CountDownLatch(1);
  private final List<Thread> threads = new ArrayList<>();

  /** How far each input was read early, by its path and volume. Only the feeder uses it. */
  private final KeyTable earlyOffsets;

  /** Whether this run or an earlier one has read a file early. */
  private volatile boolean readsEarly;

  /** The size of what archives hold is not known ahead. */
  private volatile boolean metArchives;

  InputFeeder(ScanSession session, Workspace workspace, Engine engine, Retraction retraction)
      throws IOException {
    this.session = session;
    this.workspace = workspace;
    this.engine = engine;
    this.retraction = retraction;
    journal = workspace.journal;
    readsEarly = journal.knows(READS_EARLY);
    ScanConfig config = session.config;
    ScratchSpace scratch = session.spillArea::newFile;
    WalkContext context =
        new WalkContext(workspace.walked, workspace.volumes, scratch, journal, session::isStopped)
            .startedAt(session.start.startedMillis());
    finder = new InputFinder(config.inputs(), config.budget().readers(), context, session.storage);
    finder.expectFullScan();
    devices = context.devices();
    archives =
        config.inputs().inside().openArchives()
            ? new ArchiveFeeder(session, engine, finder, context)
            : null;
    backlogs = PerDevice.spools(scratch, 16 * Sizes.MIB);
    earlyOffsets = new KeyTable(scratch);
  }

  void start() {
    threads.add(session.startThread("walker", () -> session.unlessStopped(this::walk)));
    threads.add(session.startThread("feeder", () -> session.unlessStopped(this::feed)));
  }

  private void walk() throws IOException {
    finder.find(this::found);
    size.warnIfSpillMayNotFit(session.config, workspace, session.listener);
    walkEnded.countDown();
  }

  private void found(FoundFile file) throws IOException {
    size.add(file);
    if (finder.mayBeArchive(file)) {
      metArchives = true;
    }
    FileInfo.Identity identity = file.info().identity();
    if (identity != null && file.info().type() == FileInfo.Type.FILE && file.size() > 0) {
      marks.add(identity.inode(), file.size(), file.info().modifiedNanos());
    }
    backlogs.get(devices.numberOf(file.info())).add(file.encode());
  }

  /** The bytes to be read, or -1 while that is unknown. */
  long totalBytes() {
    return walkEnded.getCount() > 0 || size.streams > 0 || size.files == 0 || metArchives
        ? -1
        : size.bytes;
  }

  private void feed() throws IOException {
    long started = System.nanoTime();
    boolean walked = false;
    for (boolean done = false; !done; ) {
      session.checkRunning();
      boolean early = !walked && System.nanoTime() - started > EARLY_AFTER_NANOS;
      boolean moved = false;
      done = walked;
      for (int device = 0; device < devices.count(); device++) {
        moved |= feed(device, early);
        done &= earlyReads[device] == null && backlogs.get(device).isEmpty();
      }
      long pause = moved || done ? 0 : POLL_MILLIS;
      if (walked) {
        Uninterruptibles.sleepUninterruptibly(pause, TimeUnit.MILLISECONDS);
      } else {
        walked = Uninterruptibles.awaitUninterruptibly(walkEnded, pause, TimeUnit.MILLISECONDS);
      }
    }
    if (archives != null) {
      archives.finish();
    }
    finder.images.forEachPart(this::retract);
    if (workspace.checkpoint != null && !finder.shares.isAnyMissing()) {
      workspace.checkpoint.noteVanished(workspace.thisRun);
    }
    session.supplierDone();
  }

  /** Gives a device what it has room for. Returns whether anything has moved. */
  private boolean feed(int device, boolean mayReadEarly) throws IOException {
    EarlyRead early = earlyReads[device];
    if (early != null && early.goOn()) {
      return false;
    }
    earlyReads[device] = null;
    Spool backlog = backlogs.get(device);
    int room = Math.min(FILES_PER_TURN, engine.room(device));
    for (int moved = 0; moved < room; moved++) {
      FoundFile file = FoundFile.decode(backlog.poll());
      if (file == null) {
        return moved == 0 && mayReadEarly && readNextEarly(device);
      }
      if (archives != null && finder.mayBeArchive(file)) {
        archives.add(file);
      } else {
        finder.open(file, this::read);
      }
    }
    return room == FILES_PER_TURN;
  }

  private void read(Input input) throws IOException {
    if (input.kind() == Input.Kind.STREAM) {
      Session.checkTakesPipes(session.config);
      engine.addStream(input);
      return;
    }
    journal.recognise(input, workspace.walked);
    long early = earlyOffset(input);
    for (Input.Range range : journal.remaining(input)) {
      if (early == 0 || early < range.to()) {
        engine.add(
            new Input.Range(range.input(), Math.max(early, range.from()), range.to()),
            devices.numberOf(input.info()));
      }
    }
    readGaps(input);
  }

  private void readGaps(Input input) throws IOException {
    for (Input.Range gap : journal.takeGaps(input)) {
      engine.add(gap, devices.numberOf(input.info()));
    }
  }

  private long earlyOffset(Input input) throws IOException {
    return readsEarly ? Math.max(0, earlyOffsets.get(input.pathHash(), input.volume())) : 0;
  }

  /** Returns false if the readers are busy, or no file is ready. */
  private boolean readNextEarly(int device) throws IOException {
    FoundFile file = engine.isIdle(device) ? finder.images.nextLikely(device) : null;
    if (file == null) {
      return false;
    }
    if (finder.mayBeArchive(file)) {
      return true;
    }
    if (!readsEarly) {
      readsEarly = true;
      journal.learn(READS_EARLY);
    }
    EarlyRead early = new EarlyRead(file, device);
    finder.open(file, early::add);
    earlyReads[device] = early;
    return true;
  }

  /** Hands out one file range by range, and gives up as soon as an image refers to it. */
  private final class EarlyRead {
    private final FoundFile file;
    private final int device;
    private final ArrayDeque<Input.Range> ranges = new ArrayDeque<>();
    private @Nullable QueuedInput queued;

    EarlyRead(FoundFile file, int device) {
      this.file = file;
      this.device = device;
    }

    void add(Input input) throws IOException {
      // A file can be offered twice, if its probe failed under another name and was tried again.
      if (earlyOffset(input) == 0) {
        ranges.addAll(journal.remaining(input));
      }
    }

    /** Returns false once it has ended. */
    boolean goOn() throws IOException {
      if (queued != null && !queued.isHandedOut()) {
        if (finder.images.isReferredTo(file)) {
          queued.cancel();
        }
        return true;
      }
      if (queued != null) {
        Input.Range range = ranges.remove();
        earlyOffsets.put(range.input().pathHash(), range.input().volume(), queued.reached());
        if (queued.reached() < range.to()) {
          return false;
        }
      }
      queued = ranges.isEmpty() ? null : engine.add(ranges.element(), device);
      return queued != null;
    }
  }

  /** Retracts an image's base or extent, if this run or an earlier one counted it by itself. */
  private void retract(FoundFile part) throws IOException {
    int volume = part.volume().orElseGet(() -> workspace.volumes.find(part.name()));
    List<Input> inputs = new ArrayList<>();
    boolean counted = earlyOffsets.get(part.pathHash(), volume) > 0 || journal.wasBegun(part);
    try {
      if (counted && volume >= 0) {
        finder.open(finder.images.byItself(part), inputs::add);
      }
    } catch (IOException unreadable) {
      inputs.clear();
    }
    // If the part was moved, a changed file may have taken its old path and pass for read. The
    // part's blocks then stand in for that disk, and must stay.
    boolean replaced = journal.wasMoved(part) && workspace.walked.summary().changedCount() > 0;
    boolean retractable = !counted || !inputs.isEmpty() && !replaced;
    for (Input input : inputs) {
      long end =
          Math.min(input.size(), Math.max(earlyOffset(input), journal.offsetInVolume(input)));
      retractable &= journal.recognise(input, workspace.walked) && (end > 0 || !input.startsFile());
      // All that is to be subtracted must first have been counted.
      readGaps(input);
      if (retractable && end > 0) {
        retraction.add(new Input.Range(input, 0, end));
      }
    }
    if (!retractable && !part.alias()) {
      ImageResolver.noteCountedTwice(workspace.thisRun, part.name());
    } else if (volume >= 0 && part.volume().isEmpty()) {
      retraction.dropVolume(volume);
    }
  }

  /** Once all is read, says whether some of the storage was not there to be read. */
  boolean isShareMissing() throws IOException {
    if (workspace.read.summary().changedCount() + workspace.walked.summary().changedCount() > 0) {
      Threads.runUnlessHung("mount-check", finder.shares::checkStillMounted);
    }
    if (size.files == 0
        && workspace.checkpoint != null
        && workspace.checkpoint.hasLostAllFiles()
        && !finder.shares.isAnyMissing()) {
      finder.shares.reportMissing(
          String.join(", ", session.config.inputs().names()),
          "holds none of the files that earlier runs read");
    }
    return finder.shares.isAnyMissing();
  }

  /** Whether the index may hold a file that was read early and is part of another disk. */
  boolean mayHaveCountedParts() {
    return readsEarly && (walkEnded.getCount() > 0 || finder.images.foundParts());
  }

  /** Adds what the report of a stopped scan must say. */
  void noteUnfinished() {
    if (readsEarly && finder.images.foundParts()) {
      workspace.thisRun.note(
          NoteKind.IMAGE_PART_COUNTED_TWICE,
          "Some large files were read before all disk images had been found. Any that is the base of"
              + " an image may be counted by itself too, until the scan is complete.");
    }
    Origin resumed = workspace.resumed;
    if (resumed != null
        && walkEnded.getCount() > 0
        && workspace.read.summary().bytes() == resumed.bytes()) {
      workspace.thisRun.note(
          NoteKind.TIME_LIMIT_TOO_SHORT,
          "This run read nothing new, since it was still walking the paths. The run that completes"
              + " the scan must walk them all, so give it a longer --time-limit.");
    }
  }

  /** Gives the threads a moment to end. The walker may be stuck on a pipe or a dead mount. */
  @Override
  public void close() throws IOException {
    for (Thread thread : threads) {
      Uninterruptibles.joinUninterruptibly(thread, Duration.ofMillis(JOIN_MILLIS));
    }
    try (finder;
        archives;
        backlogs) {
      earlyOffsets.close();
    }
  }
}
