package dev.dedupscan.internal.core.input;

/**
 * Something that the runs behind a checkpoint did not record, and that its scan must do without.
 */
public enum Omission {
  /** The journal does not say which files have several names. */
  HARD_LINKS,
  /** The deleted data of disks was not counted. */
  DELETED_DATA,
  /** The journal does not say where read errors lie, so they cannot be retried. */
  ERROR_PLACES
}
