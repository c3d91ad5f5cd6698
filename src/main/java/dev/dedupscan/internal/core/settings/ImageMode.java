package dev.dedupscan.internal.core.settings;

import java.util.Locale;

/** Whether disk images are read as their guests see them, or as their own bytes. */
public enum ImageMode {
  AUTO,
  RAW;

  /** The mode as it is typed, which saved scans and checkpoints store. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
