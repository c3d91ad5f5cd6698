package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.scan.Budget;
import dev.dedupscan.internal.source.FileSystemAccess;

/** Loads the native libraries that a scan needs while the main thread is busy parsing. */
final class WarmUp {
  private WarmUp() {}

  static void start(String[] args) {
    if (args.length > 1 && args[0].equals("scan")) {
      Thread thread =
          new Thread() {
            @Override
            public void run() {
              try {
                Budget.defaultBytes();
                FileSystemAccess.warmUp();
                Codecs.parse("lz4").newSizer(Cut.MIN_BLOCK_SIZE).close();
              } catch (LinkageError | AssertionError e) {
                // The scan meets the same fault if it needs the library, and explains it.
              }
            }
          };
      thread.setDaemon(true);
      thread.start();
    }
  }
}
