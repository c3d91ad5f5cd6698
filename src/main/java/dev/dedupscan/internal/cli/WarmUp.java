package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.engine.Budget;

/** Shortens start-up, above all by loading native libraries while the main thread parses. */
final class WarmUp {
  private WarmUp() {}

  static void start(String[] args) {
    // No option has such a type, and picocli would load every one of them.
    System.setProperty("picocli.converters.excludes", "java.(sql|time).*");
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
