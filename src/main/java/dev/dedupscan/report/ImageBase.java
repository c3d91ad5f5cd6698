package dev.dedupscan.report;

import java.util.List;

/**
 * A disk that is counted only through the images that are built on it, such as the template of
 * linked clones. Later releases may add methods, so do not implement it.
 */
public interface ImageBase {
  /** Its path, as found. */
  String path();

  /** The volume that it lies in; empty in a scan without volumes. */
  String volume();

  /** The size of its file. */
  long bytes();

  /** How many counted images are built on it. */
  long cloneCount();

  /** The paths of the first five, in order of name. */
  List<String> clones();
}
