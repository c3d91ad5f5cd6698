package dev.dedupscan.report;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One scan: where, when and how it ran.
 *
 * @param id unique to the scan, and kept when it resumes
 * @param label chosen by the user; the host name by default
 * @param inputs the first hundred paths that it was given
 * @param bytes the bytes that it covered
 * @param startedMillis when it began, in milliseconds since 1970 UTC
 * @param elapsedMillis how long it ran, over all runs if it resumed
 * @param threads the threads that hashed and compressed
 * @param memoryBytes its memory budget
 * @param spilledBytes what its index wrote to disk to stay in that budget
 * @param codecVersions the version of each codec that it used
 * @param hashImplementation the code that computed its fingerprints, such as {@code AVX-512
 *     kernel}; empty if that is not known
 */
public record Origin(
    String id,
    String label,
    List<String> inputs,
    long bytes,
    long startedMillis,
    long elapsedMillis,
    int threads,
    long memoryBytes,
    long spilledBytes,
    Map<String, String> codecVersions,
    String hashImplementation) {

  /** Copies the collections. */
  public Origin {
    inputs = List.copyOf(inputs);
    codecVersions = Collections.unmodifiableMap(new TreeMap<>(codecVersions));
  }
}
