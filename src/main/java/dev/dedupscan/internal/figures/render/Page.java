package dev.dedupscan.internal.figures.render;

import com.samskivert.mustache.Mustache;
import dev.dedupscan.internal.core.util.PlainText;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The frame of an HTML page: its head, styles, title and warnings around one template of the {@code
 * page} folder. The templates escape every value.
 */
final class Page {
  private Page() {}

  /** The items of a section, which is left out if there are none. */
  record Section<T>(List<T> items) {
    static <T> @Nullable Section<T> of(List<T> items) {
      return items.isEmpty() ? null : new Section<>(items);
    }
  }

  /** The dark box of {@code answer.html}. */
  record Headline(String setting, String sentence, List<Tile> tiles) {}

  record Tile(String label, Cell value) {}

  /**
   * Writes a page.
   *
   * @param model what the templates may name, with {@code title}, {@code subject} and {@code
   *     warnings} for the frame. A null value leaves its section out.
   */
  static void write(String body, Map<String, @Nullable Object> model, Writer out) {
    Mustache.compiler()
        .strictSections(true)
        .emptyStringIsFalse(true)
        // That test formats the value of each section, and a record would spell out all its rows.
        .withFormatter(value -> value instanceof Record ? "record" : String.valueOf(value))
        .withLoader(name -> resource(name.equals("body") ? body : name))
        .compile("{{>page.html}}")
        .execute(model, out);
  }

  private static Reader resource(String name) {
    InputStream in = Page.class.getResourceAsStream("page/" + name);
    return new InputStreamReader(Objects.requireNonNull(in, name), StandardCharsets.UTF_8);
  }

  static List<String> plain(List<String> texts) {
    return texts.stream().map(PlainText::of).toList();
  }
}
