package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.run.engine.RangeLayout;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.Input;
import dev.dedupscan.internal.source.os.FileInfo;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Opens a range of a file, and turns a fault that may pass into a failure of the task, for Spark to
 * retry.
 */
record RetryingOpener(FileRange range, ClusterConfig config, Storage storage, TaskAttempt attempt)
    implements Input.Opener {
  Input.Range range(boolean alias) {
    FileEntry entry = range.file().entry();
    FileInfo info =
        new FileInfo(entry.type(), entry.size(), entry.size(), entry.modified(), 1, null);
    Input input =
        new Input(config.nameOf(range.file()), entry.pathHash(), info, range.volume(), alias, this);
    return new Input.Range(input, range.from(), range.to());
  }

  @Override
  public Content open() throws IOException {
    Content file;
    try {
      file =
          storage.open(
              range.file().entry(),
              range.from(),
              range.to(),
              RangeLayout.overhang(config.plan().cuts()));
    } catch (IOException e) {
      throw lasting(e);
    }
    return new Content.Forwarding(file) {
      @Override
      public int read(ByteBuffer into, long position) throws IOException {
        try {
          return super.read(into, position);
        } catch (IOException e) {
          throw lasting(e);
        }
      }
    };
  }

  /**
   * The result is a plain IOException, so that a missing file is an error and not a change. This
   * host may lack the mount that the file is on.
   */
  private IOException lasting(IOException fault) {
    return new IOException(attempt.accept(config.nameOf(range.file()), fault), fault);
  }
}
