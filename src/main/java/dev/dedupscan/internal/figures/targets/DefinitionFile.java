package dev.dedupscan.internal.figures.targets;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.model.TargetSpec;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;
import org.tomlj.TomlTable;

/** The keys of a TOML file, each with its line. */
final class DefinitionFile {
  private static final int MAX_BYTES = 64 * Sizes.KIB;

  private final List<Entry> entries = new ArrayList<>();

  /** A value that is not a list has one item. */
  private record Entry(String key, List<String> items, String place) {
    Assignment setting() {
      return new Assignment(key, String.join(",", items), place);
    }
  }

  DefinitionFile(TargetSpec.DefinitionText file) {
    String name = file.name();
    TomlParseResult toml = parse(file.text(), name);
    for (String key : toml.keySet()) {
      List<String> path = List.of(key);
      String place = name + ", line " + Objects.requireNonNull(toml.inputPositionOf(path)).line();
      Object value = Objects.requireNonNull(toml.get(path));
      List<String> items = new ArrayList<>();
      for (Object item : value instanceof TomlArray array ? array.toList() : List.of(value)) {
        if (item instanceof TomlTable || item instanceof TomlArray) {
          throw new InvalidSettingException(
              "%s: '%s' is a table or a nested list; write plain key = value lines", place, key);
        }
        items.add(item.toString());
      }
      entries.add(new Entry(key, items, place));
    }
  }

  static TargetSpec.DefinitionText read(String file) {
    try (InputStream in = Files.newInputStream(Path.of(file))) {
      return new TargetSpec.DefinitionText(file, text(in, file));
    } catch (IOException e) {
      throw new InvalidSettingException(
          e, "cannot read target %s: %s. Give a readable file.", file, Failures.reason(e));
    }
  }

  static String text(InputStream in, String name) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    require(
        bytes.length <= MAX_BYTES,
        "%s is over 64 KiB, too large for a target definition; give a TOML file of rules",
        name);
    try {
      String text = StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new InvalidSettingException(e, "%s is not UTF-8 text; save it as UTF-8", name);
    }
  }

  private static TomlParseResult parse(String text, String name) {
    TomlParseResult toml;
    try {
      toml = Toml.parse(text);
    } catch (StackOverflowError e) {
      throw new InvalidSettingException(
          e, "%s nests too deeply; write plain key = value lines", name);
    }
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      throw new InvalidSettingException(
          "%s, line %s: %s. Write TOML, with words and sizes in straight quotes: block-size ="
              + " \"16k\"",
          name, error.position().line(), error.getMessage());
    }
    return toml;
  }

  /** Removes a key that has one value. */
  @Nullable Assignment take(String key) {
    Entry entry = remove(key);
    return entry == null ? null : entry.setting();
  }

  /** Removes a key that holds a list, and gives a setting for each item. */
  List<Assignment> takeList(String key) {
    Entry entry = remove(key);
    return entry == null
        ? List.of()
        : entry.items.stream().map(item -> new Assignment(key, item, entry.place)).toList();
  }

  /** The keys that were not taken. */
  List<Assignment> rest() {
    return entries.stream().map(Entry::setting).toList();
  }

  private @Nullable Entry remove(String key) {
    List<Entry> found =
        entries.stream().filter(entry -> ParameterKey.same(entry.key, key)).toList();
    if (found.size() > 1) {
      throw new InvalidSettingException("%s: %s is set twice; keep one", found.get(1).place, key);
    }
    entries.removeAll(found);
    return found.isEmpty() ? null : found.get(0);
  }
}
