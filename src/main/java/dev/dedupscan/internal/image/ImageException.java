package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;

/** Why an image cannot be read. It has no stack trace, since damage is met once for each block. */
final class ImageException extends Content.DamageException {

  ImageException(String message) {
    super(message);
  }

  @Override
  public synchronized Throwable fillInStackTrace() {
    return this;
  }
}
