package dev.dedupscan.internal.core.util;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Builds JSON objects for Gson, with explicit keys in order. Null values are left out. */
public final class Json {
  private Json() {}

  /** An object from its keys and values in turn. */
  public static Map<String, Object> object(@Nullable Object... keysAndValues) {
    return add(new LinkedHashMap<>(), keysAndValues);
  }

  public static Map<String, Object> add(
      Map<String, Object> object, @Nullable Object... keysAndValues) {
    for (int i = 0; i < keysAndValues.length; i += 2) {
      Object value = keysAndValues[i + 1];
      if (value != null) {
        object.put((String) keysAndValues[i], value);
      }
    }
    return object;
  }
}
