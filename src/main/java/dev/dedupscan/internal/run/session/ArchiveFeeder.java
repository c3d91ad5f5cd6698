package dev.dedupscan.internal.run.session;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.source.archive.ArchiveReader;
import dev.dedupscan.internal.source.archive.Compression;
import dev.dedupscan.internal.source.container.InputFinder;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.walk.FilePool;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Reads the files that may be archives, a few at once. Each pipe has a thread of its own, since its
 * writer may be waiting on another pipe. What proves to be no archive goes to the engine as it is.
 */
final class ArchiveFeeder implements Closeable {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Session session;
  private final Engine engine;
  private final InputFinder finder;
  private final ArchiveReader.Host host;
  private final FilePool files;
  private final Semaphore unpacking;
  private final List<Thread> pipes = new ArrayList<>();

  ArchiveFeeder(Session session, Engine engine, InputFinder finder, WalkContext context) {
    this.session = session;
    this.engine = engine;
    this.finder = finder;
    host =
        new ArchiveReader.Host(
            engine, session.config.inputs().walk(), context, finder.containers::checkMember);
    int atOnce = session.config.budget().archivesAtOnce(Compression.MEMORY_BYTES);
    unpacking = new Semaphore(atOnce);
    files = new FilePool("archive", atOnce, context, this::readFile);
  }

  /** The memory that it takes from the index. The JVM's own allowance covers one decompressor. */
  static long borrowedBytes(ScanConfig config) {
    return config.inputs().inside().openArchives()
        ? (config.budget().archivesAtOnce(Compression.MEMORY_BYTES) - 1L) * Compression.MEMORY_BYTES
        : 0;
  }

  void add(FoundFile file) throws IOException {
    if (file.info().type() != FileInfo.Type.PIPE) {
      files.add(file);
      return;
    }
    pipes.add(session.startThread("archive", () -> session.unlessStopped(() -> readPipe(file))));
  }

  private void readFile(FoundFile file) throws IOException {
    Content content;
    try {
      content = finder.openerOf(file).open();
    } catch (IOException reportedByTheEngine) {
      passOn(file);
      return;
    }
    boolean plain;
    unpacking.acquireUninterruptibly();
    try (content) {
      plain = new ArchiveReader(file, finder.isArgument(file), host).read(content) != null;
    } finally {
      unpacking.release();
    }
    if (plain) {
      passOn(file);
    }
  }

  private void passOn(FoundFile file) throws IOException {
    int device = host.context().devices().numberOf(file.info());
    finder.open(file, input -> engine.add(new Input.Range(input, 0, input.size()), device));
  }

  private void readPipe(FoundFile file) throws IOException {
    Content content;
    try {
      content = finder.openerOf(file).open();
    } catch (IOException reportedByTheEngine) {
      finder.open(file, engine::addStream);
      return;
    }
    InputStream rest = null;
    try {
      rest = new ArchiveReader(file, true, host).read(content);
    } finally {
      if (rest == null) {
        content.close();
      }
    }
    if (rest != null) {
      Content replayed = new Replayed(content, rest);
      engine.addStream(
          finder.containers.watch(file, finder.bytesOf(file).withOpener(() -> replayed), true));
    }
  }

  /** A pipe whose first bytes have been read and kept. */
  private static final class Replayed extends Content.Forwarding {
    private final InputStream bytes;
    private final byte[] buffer = new byte[128 * Sizes.KIB];

    Replayed(Content pipe, InputStream bytes) {
      super(pipe);
      this.bytes = bytes;
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      int count = bytes.read(buffer, 0, Math.min(buffer.length, into.remaining()));
      into.put(buffer, 0, Math.max(0, count));
      return count;
    }
  }

  /** Waits until the engine has all that was added, unless the scan is stopped. */
  void finish() throws IOException {
    files.finish();
    for (Thread pipe : pipes) {
      while (pipe.isAlive()) {
        session.checkRunning();
        Uninterruptibles.joinUninterruptibly(pipe, POLL);
      }
    }
  }

  @Override
  public void close() throws IOException {
    files.close();
  }
}
