package dev.dedupscan.internal.core.input;

import dev.dedupscan.internal.core.block.Cut;

/**
 * Which cuts count an input. A backup program stores the file of a disk image, and other systems
 * the disk inside, so a scan for both reads an image in two ways.
 */
public enum View {
  /** It is a plain file, which is the same to all. */
  ALL,
  /** It is the disk inside an image. */
  GUEST,
  /** It is the file of an image, a base or an extent. */
  OWN_BYTES;

  public boolean isCountedBy(Cut cut) {
    return this == ALL || (this == OWN_BYTES) == cut.ownBytes();
  }
}
