package dev.dedupscan.internal.run.session;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.StreamSink;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.internal.source.archive.Compression;
import dev.dedupscan.internal.source.archive.MemberSink;
import dev.dedupscan.internal.store.checkpoint.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives the engine the members of archives, less what the journal has.
 *
 * <p>A resumed scan unpacks an archive again from its start, and drops the bytes that were counted.
 * Only an archive that has been counted to its end without an error is never opened again.
 */
record MemberFeeder(ScanConfig config, Workspace workspace, Engine engine, Subtraction subtraction)
    implements MemberSink {
  /**
   * The memory that unpacking takes from the index. The JVM's own allowance covers one
   * decompressor.
   */
  static long borrowedBytes(ScanConfig config) {
    return config.options().get(Options.OPEN_ARCHIVES)
        ? (config.budget().archivesAtOnce(Compression.MEMORY_BYTES) - 1L) * Compression.MEMORY_BYTES
        : 0;
  }

  @Override
  public int archivesAtOnce() {
    return config.budget().archivesAtOnce(Compression.MEMORY_BYTES);
  }

  @Override
  public boolean isCounted(Input archive) throws IOException {
    return workspace.journal.recogniseArchive(archive, workspace.walked);
  }

  /**
   * There may be two ranges left, if another volume has brought some of the member into the totals.
   */
  @Override
  public StreamSink open(Input member) throws IOException {
    workspace.journal.recognise(member, workspace.walked);
    List<StreamSplitter> ranges = new ArrayList<>();
    // A catalogue ties a second name to the entries of the first.
    boolean needless = member.alias() && workspace.catalog != null;
    for (Input.Range range :
        needless ? List.<Input.Range>of() : workspace.journal.remaining(member)) {
      ranges.add(engine.openStream(range));
    }
    return new StreamSink() {
      private long position;

      @Override
      public void write(ByteBuffer bytes) throws IOException {
        position += bytes.remaining();
        for (StreamSplitter range : ranges) {
          range.write(bytes.duplicate());
        }
      }

      @Override
      public void skip(long bytes) throws IOException {
        position += bytes;
        for (StreamSplitter range : ranges) {
          range.skip(bytes);
        }
      }

      @Override
      public void close() throws IOException {
        for (StreamSplitter range : ranges) {
          range.close();
        }
      }

      @Override
      public long breakOff() throws IOException {
        if (workspace.checkpoint == null) {
          close();
          return position;
        }
        return ranges.stream().mapToLong(StreamSplitter::breakOff).max().orElse(member.size());
      }
    };
  }

  @Override
  public void finish(Input archive, long files, Findings found) throws IOException {
    workspace.cataloguer().opened(archive.volume(), found);
    if (found.summary().errorCount() > 0) {
      workspace.journal.finishedArchive(archive, Journal.WITH_ERRORS);
      workspace.walked.add(found);
      return;
    }
    engine.runBetweenPauses(
        () -> {
          workspace.journal.finishedArchive(archive, files);
          workspace.read.add(found);
        });
  }

  @Override
  public void subtract(Input archive, Replay members) {
    if (!archive.alias() || workspace.catalog == null) {
      subtraction.add(archive.name(), members);
    }
  }
}
