package dev.dedupscan.internal.walk;

/** What counts as one volume. */
public enum VolumeMode {
  NONE,
  ARGUMENTS,
  CHILDREN,
  FILES
}
