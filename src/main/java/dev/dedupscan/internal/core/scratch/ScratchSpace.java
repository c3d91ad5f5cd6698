package dev.dedupscan.internal.core.scratch;

import java.io.IOException;
import java.nio.file.Path;

/** Room on disk for what outgrows memory. Its owner removes what is left there. */
@FunctionalInterface
public interface ScratchSpace {
  /** A fresh name in a private directory. */
  Path newFile() throws IOException;
}
