package dev.dedupscan.internal.figures.render;

import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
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
 * An HTML page: a head, styles, a title and warnings around one template of the {@code page}
 * folder. The templates escape every value.
 *
 * @param usualTitle what heads it if the user gave no title
 * @param firstLines the height of what follows the answer on its first printed page, in table rows
 * @param model what the template may name. A null value leaves its section out.
 */
record Page(
    String template,
    String usualTitle,
    String subject,
    double firstLines,
    Map<String, @Nullable Object> model) {
  /**
   * Heights in printed table rows. Style sheets cannot shrink to fit, so a zoom is worked out from
   * these.
   */
  private static final int PAGE_LINES = 38;

  private static final int ANSWER_LINES = 8;
  private static final double LEAST_ZOOM = 0.6;

  /** The items of a section, which is left out if there are none. */
  record Items<T>(List<T> items) {
    static <T> @Nullable Items<T> of(List<T> items) {
      return items.isEmpty() ? null : new Items<>(items);
    }
  }

  /** The dark box of {@code answer.html}. */
  record Headline(String setting, String sentence, List<Tile> tiles) {}

  record Tile(String label, Cell value) {}

  void write(@Nullable String title, List<Warning> warnings, Writer out) {
    List<String> messages = plain(Lists.transform(warnings, Warning::message));
    double zoom = (PAGE_LINES - lines(messages)) / (ANSWER_LINES + firstLines);
    model.put("title", PlainText.of(Objects.requireNonNullElse(title, usualTitle)));
    model.put("subject", PlainText.of(subject));
    model.put("warnings", messages);
    model.put("fit", Numbers.decimal(Doubles.constrainToRange(zoom, LEAST_ZOOM, 1), 2));
    Mustache.compiler()
        .strictSections(true)
        .emptyStringIsFalse(true)
        // That test formats the value of each section, and a record would spell out all its rows.
        .withFormatter(value -> value instanceof Record ? "record" : String.valueOf(value))
        .withLoader(name -> resource(name.equals("body") ? template : name))
        .compile("{{>page.html}}")
        .execute(model, out);
  }

  /** The height of some paragraphs, in table rows. */
  static double lines(List<String> paragraphs) {
    return paragraphs.stream().mapToDouble(text -> 1 + text.length() / 130.0).sum();
  }

  private static Reader resource(String name) {
    InputStream in = Page.class.getResourceAsStream("page/" + name);
    return new InputStreamReader(Objects.requireNonNull(in, name), StandardCharsets.UTF_8);
  }

  static List<String> plain(List<String> texts) {
    return texts.stream().map(PlainText::of).toList();
  }
}
