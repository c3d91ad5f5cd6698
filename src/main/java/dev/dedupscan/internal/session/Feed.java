package dev.dedupscan.internal.session;

import dev.dedupscan.internal.checkpoint.Checkpoint;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.InputRange;
import dev.dedupscan.internal.engine.Engine;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.model.FileMarks;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Walks the paths on a thread of its own, feeding the engine, and learns the input's total size.
 */
final class Feed {
  private static final long JOIN_MILLIS = 2000;

  /** What the walk finds. A resumed scan walks everything again, so this is never saved. */
  final Findings findings;

  final FileMarks marks = new FileMarks();

  private final ScanConfig config;
  private final Sources sources;
  private final Engine engine;
  private final Workspace workspace;
  private final ScanListener listener;
  private final List<Thread> threads = new CopyOnWriteArrayList<>();
  private volatile @Nullable InputSize total;

  Feed(
      ScanConfig config,
      Sources sources,
      Findings findings,
      Engine engine,
      Workspace workspace,
      ScanListener listener) {
    this.config = config;
    this.sources = sources;
    this.findings = findings;
    this.engine = engine;
    this.workspace = workspace;
    this.listener = listener;
  }

  void start(VolumeNames volumes, Runnable whenWalked) {
    run(
        "walker",
        () -> {
          InputSize size = new InputSize();
          sources.walk(
              findings,
              volumes,
              engine::isStopped,
              (path, input) -> {
                size.add(input);
                feed(input);
              });
          learn(size);
          if (workspace.checkpoint != null) {
            workspace.checkpoint.noteVanished(findings);
          }
          whenWalked.run();
        });
  }

  /** The walk waits for the readers once it is far ahead, so a large tree is sized by a second. */
  void surveyIfStillWalking() {
    if (total == null && threads.size() == 1 && !sources.hasStream) {
      run(
          "survey",
          () ->
              learn(
                  sources.survey(
                      new Findings(unheard -> {}), () -> total != null || engine.isStopped())));
    }
  }

  /** The notes so far, but for that on vanished files, which each run counts afresh. */
  List<String> notesOnInputs() {
    List<String> notes = new ArrayList<>(findings.summary().notes());
    notes.removeIf(note -> note.startsWith(Checkpoint.VANISHED));
    return notes;
  }

  /** The bytes to be read, or -1 while that is unknown. */
  long totalBytes() {
    InputSize size = total;
    return size == null || size.streams > 0 || size.files == 0 ? -1 : size.bytes;
  }

  private void feed(Input input) throws IOException {
    if (input.isStream()) {
      engine.addStream(input);
      return;
    }
    FileInfo info = input.info();
    if (info.identity() != null && info.type() == FileInfo.Type.FILE && info.size() > 0) {
      marks.add(info.identity().inode(), info.size(), info.modifiedNanos());
    }
    if (workspace.checkpoint == null) {
      engine.add(input, 0, info.size());
      return;
    }
    for (InputRange left : workspace.checkpoint.remaining(input, findings)) {
      engine.add(left.input(), left.from(), left.to());
    }
  }

  private synchronized void learn(InputSize size) throws IOException {
    if (total != null) {
      return;
    }
    total = size;
    long worst = size.worstCaseSpill(config) - workspace.spilledEarlier();
    long free = worst <= 0 ? 0 : SpillArea.usableBytes(workspace.runDirectories());
    if (worst > free) {
      listener.onWarning(
          "If no block repeats, the index will spill "
              + Sizes.format(worst)
              + ", and "
              + workspace.runDirectories().stream()
                  .map(PathNames::name)
                  .collect(Collectors.joining(" with "))
              + " has room for "
              + Sizes.format(free)
              + ". To be safe, "
              + (workspace.checkpoint == null
                  ? "add a --spill-dir, raise --memory"
                  : "put the --checkpoint on a larger disk")
              + " or use --index-sample.");
    }
  }

  private void run(String name, Walk walk) {
    threads.add(
        Threads.start(
            name,
            () -> {
              try {
                walk.run();
              } catch (InterruptedIOException e) {
                // Stopped, or overtaken by the other walk.
              } catch (Throwable e) {
                if (!engine.isStopped()) {
                  engine.fail(e);
                }
              }
            }));
  }

  /** Gives the walks a moment to end. One may be stuck on a pipe or a dead mount. */
  void awaitEnd() {
    for (Thread thread : threads) {
      Threads.join(thread, JOIN_MILLIS);
    }
  }

  private interface Walk {
    void run() throws IOException;
  }
}
