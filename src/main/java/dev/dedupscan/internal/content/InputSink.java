package dev.dedupscan.internal.content;

import java.io.IOException;
import java.nio.file.Path;

/** Takes the inputs that a walk finds. Called from one thread. */
@FunctionalInterface
public interface InputSink {
  /** Takes the input found at {@code path}. It may block, or throw to end the walk. */
  void accept(Path path, Input input) throws IOException;
}
