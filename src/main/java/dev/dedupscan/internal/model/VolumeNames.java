package dev.dedupscan.internal.model;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Numbers the volumes of a scan from 0. A name keeps its number. Thread-safe. */
public final class VolumeNames {
  public static final int LIMIT = 1_000_000;

  private final Map<String, Integer> ids = new LinkedHashMap<>();

  public synchronized int idOf(String name) {
    checkCount(ids.size() + (ids.containsKey(name) ? 0 : 1));
    ids.putIfAbsent(name, ids.size());
    return find(name);
  }

  /** The number of a name, or -1 if it has none yet. */
  public synchronized int find(String name) {
    return ids.getOrDefault(name, -1);
  }

  /** The names in the order of their numbers. */
  public synchronized List<String> names() {
    return List.copyOf(ids.keySet());
  }

  public static void checkCount(long volumes) {
    require(
        volumes <= LIMIT,
        "there are more than 1,000,000 volumes; use --volumes children or arguments, or --min-size");
  }
}
