package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.Content;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;

/** Why an image cannot be read. It has no stack trace, since damage is met once for each block. */
final class ImageException extends Content.DamageException {

  ImageException(String message) {
    super(message);
  }

  boolean isAboutMissingFile() {
    return getCause() instanceof NoSuchFileException || getCause() instanceof NotDirectoryException;
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
