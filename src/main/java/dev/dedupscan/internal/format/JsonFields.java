package dev.dedupscan.internal.format;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One JSON object of a header, read by key. An absent number is 0, an absent flag is false and an
 * absent list or map is empty, so a key that a later release adds needs no migration. A value that
 * no scan could have written throws an unchecked exception, which {@link Envelope} reports.
 */
record JsonFields(JsonObject json) {
  JsonFields(JsonElement json) {
    this(json.getAsJsonObject());
  }

  static long number(JsonElement value) {
    return value.getAsBigDecimal().longValueExact();
  }

  long number(String key) {
    return json.has(key) ? number(json.get(key)) : 0;
  }

  long count(String key) {
    return below(key, Long.MAX_VALUE);
  }

  /** A number from 0 up to, but not including, the limit. */
  long below(String key, long limit) {
    return Objects.checkIndex(number(key), limit);
  }

  boolean flag(String key) {
    return json.has(key) && json.get(key).getAsBoolean();
  }

  String text(String key) {
    return json.get(key).getAsString();
  }

  /** The constant that the format spells as this key's value. */
  <E> E constant(String key, E[] constants, Function<E, String> spelling) {
    return Arrays.stream(constants)
        .filter(one -> spelling.apply(one).equals(text(key)))
        .findAny()
        .orElseThrow();
  }

  JsonFields fields(String key) {
    return new JsonFields(json.has(key) ? json.get(key) : new JsonObject());
  }

  <T> List<T> list(String key, Function<JsonElement, T> reader) {
    return json.has(key)
        ? json.getAsJsonArray(key).asList().stream().map(reader).toList()
        : List.of();
  }

  List<String> texts(String key) {
    return list(key, JsonElement::getAsString);
  }

  <T> List<T> objects(String key, Function<JsonFields, T> reader) {
    return list(key, item -> reader.apply(new JsonFields(item)));
  }

  /** An object whose keys are data. */
  <T> Map<String, T> map(String key, BiFunction<JsonFields, String, T> reader) {
    JsonFields inner = fields(key);
    Map<String, T> map = new LinkedHashMap<>();
    inner.json.keySet().forEach(name -> map.put(name, reader.apply(inner, name)));
    return map;
  }
}
