package dev.dedupscan.internal.core.index;

/**
 * The stored form of what sets apart the entries of one fingerprint. Memory and runs have one
 * column for it, the tag. Only this class knows what that number means; all other code reads the
 * fields of {@link EntryCursor}.
 */
public enum Tags {
  /** There is one entry for each fingerprint. */
  NONE,
  /** References are counted apart by volume, and by whether they come from an alias. */
  VOLUMES,
  /** References are counted apart by the sampling level that they drew. */
  LEVELS;

  public static int ofVolume(int volume, boolean alias) {
    return 2 * volume + (alias ? 1 : 0);
  }

  public static int ofLevel(int level) {
    return level;
  }

  /** An entry has a volume or a level, and the other is 0. Entries sort by the result. */
  public static int of(EntryCursor entry) {
    return ofVolume(entry.volume, entry.alias) + ofLevel(entry.level);
  }

  public void decode(int tag, EntryCursor into) {
    if (this == LEVELS) {
      into.level = tag;
    } else {
      into.volume = tag >> 1;
      into.alias = (tag & 1) != 0;
    }
  }
}
