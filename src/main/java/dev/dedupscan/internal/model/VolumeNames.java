package dev.dedupscan.internal.model;

import dev.dedupscan.internal.util.InvalidSettingException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Numbers the volumes of a scan from 0. A name keeps its number. Thread-safe. */
public final class VolumeNames {
  public static final int LIMIT = 1_000_000;

  private final Map<String, Integer> ids = new LinkedHashMap<>();

  public synchronized int idOf(String name) {
    Integer id = ids.get(name);
    if (id == null) {
      if (ids.size() == LIMIT) {
        throw new InvalidSettingException(
            "there are more than 1,000,000 volumes; use --volumes children or arguments, or"
                + " --min-size");
      }
      id = ids.size();
      ids.put(name, id);
    }
    return id;
  }

  public synchronized @Nullable Integer find(String name) {
    return ids.get(name);
  }

  /** The names in the order of their numbers. */
  public synchronized List<String> names() {
    return List.copyOf(ids.keySet());
  }
}
