package dev.dedupscan.internal.source;

/** What counts as one volume. */
public enum VolumeMode {
  NONE,
  ARGUMENTS,
  CHILDREN,
  FILES
}
