package dev.dedupscan.report;

/**
 * How far a scan or merge has come.
 *
 * @param phase what is being done
 * @param done bytes while reading; steps in the other phases
 * @param total the same for the whole phase, or -1 while that is not known
 */
public record Progress(Phase phase, long done, long total) {
  /** The stages of the work. */
  public enum Phase {
    /** Reading and indexing the input. */
    READING,
    /** Merging the index and summing it up. */
    MERGING,
    /** Writing a saved scan. */
    SAVING
  }
}
