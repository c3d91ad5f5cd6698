package dev.dedupscan.internal.store.format;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Enums;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonPrimitive;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import dev.dedupscan.internal.core.util.PackedNames;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * One JSON object of a header, read by key. An absent number is 0, an absent flag is false and an
 * absent list or map is empty, so a key that a later release adds needs no migration. A value that
 * no scan could have written throws an unchecked exception, which {@link Envelope} reports.
 */
record JsonFields(JsonObject json, List<List<String>> volumeLists) {
  /** Lists under this key may be long, so they are packed, and the tree has only their number. */
  private static final String VOLUMES = "volumes";

  static JsonFields parse(Reader text) throws IOException {
    List<List<String>> volumeLists = new ArrayList<>();
    JsonReader in = new JsonReader(text);
    JsonObject json = read(in, "", volumeLists).getAsJsonObject();
    checkArgument(in.peek() == JsonToken.END_DOCUMENT);
    return new JsonFields(json, volumeLists);
  }

  private static JsonElement read(JsonReader in, String key, List<List<String>> volumeLists)
      throws IOException {
    if (in.peek() == JsonToken.BEGIN_OBJECT) {
      JsonObject object = new JsonObject();
      for (in.beginObject(); in.hasNext(); ) {
        String name = in.nextName();
        object.add(name, read(in, name, volumeLists));
      }
      in.endObject();
      return object;
    }
    if (in.peek() != JsonToken.BEGIN_ARRAY) {
      return JsonParser.parseReader(in);
    }
    JsonArray array = new JsonArray();
    List<String> names = new PackedNames();
    for (in.beginArray(); in.hasNext(); ) {
      if (key.equals(VOLUMES)) {
        names.add(in.nextString());
      } else {
        array.add(read(in, "", volumeLists));
      }
    }
    in.endArray();
    if (key.equals(VOLUMES)) {
      array.add(volumeLists.size());
      volumeLists.add(names);
    }
    return array;
  }

  List<String> volumes() {
    return json.has(VOLUMES)
        ? volumeLists.get(json.getAsJsonArray(VOLUMES).get(0).getAsInt())
        : List.of();
  }

  JsonFields inner(JsonElement object) {
    return new JsonFields(object.getAsJsonObject(), volumeLists);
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
    long number = number(key);
    if (number < 0 || number >= limit) {
      throw new InvalidValue(key);
    }
    return number;
  }

  /** Its message is the key whose value is wrong. */
  static final class InvalidValue extends RuntimeException {
    InvalidValue(String key) {
      super(key);
    }
  }

  boolean flag(String key) {
    return json.has(key) && json.get(key).getAsBoolean();
  }

  String text(String key) {
    if (!(json.get(key) instanceof JsonPrimitive value)) {
      throw new InvalidValue(key);
    }
    return value.getAsString();
  }

  /** The constant whose name is this key's value. */
  <E extends Enum<E>> E constant(String key, Class<E> type) {
    return Enums.getIfPresent(type, text(key))
        .toJavaUtil()
        .orElseThrow(() -> new InvalidValue(key));
  }

  JsonFields fields(String key) {
    return inner(json.has(key) ? json.get(key) : new JsonObject());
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
    return list(key, item -> reader.apply(inner(item)));
  }

  /** An object whose keys are data. */
  <T> Map<String, T> map(String key, BiFunction<JsonFields, String, T> reader) {
    JsonFields inner = fields(key);
    Map<String, T> map = new LinkedHashMap<>();
    inner.json.keySet().forEach(name -> map.put(name, reader.apply(inner, name)));
    return map;
  }
}
