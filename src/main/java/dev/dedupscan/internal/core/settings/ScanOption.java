package dev.dedupscan.internal.core.settings;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One option of a scan. Each is declared once, in {@link Options}. Its flag and help, its checks,
 * and how saved scans and checkpoints store and compare it all follow from that declaration.
 *
 * @param <T> the type of its value, which is a list if the option may be repeated
 */
public final class ScanOption<T> {
  /** What an option changes, which decides where it is stored. */
  public enum Effect {
    /** What is recorded of each block. A resumed scan must repeat it. */
    RECORDING,
    /**
     * Which bytes are counted. A resumed scan must repeat it, and a merge or diff names a
     * difference.
     */
    INPUT,
    /**
     * It is stored only through what follows from it, as {@code --fast} is through the hash and
     * sample.
     */
    INDIRECT,
    /** No figure, but only time, memory or names. */
    RESOURCES
  }

  /** What follows an option's name on a command line. */
  public enum Argument {
    NONE,
    TEXT,
    /** Several texts, separated by commas. */
    LIST,
    PATH
  }

  /** The long name with its hyphens, under which it is also stored. */
  public final String name;

  public final Effect effect;
  public final Argument argument;

  /** What stands for its value in the help. */
  public final String label;

  private final @Nullable T byDefault;
  private final Function<Object, T> parser;
  private Consumer<T> check = value -> {};
  private String shortName = "";
  private String help = "";

  private ScanOption(
      String name,
      Effect effect,
      Argument argument,
      String label,
      @Nullable T byDefault,
      Function<Object, T> parser) {
    this.name = name;
    this.effect = effect;
    this.argument = argument;
    this.label = label;
    this.byDefault = byDefault;
    this.parser = parser;
  }

  static ScanOption<Boolean> flag(String name, Effect effect) {
    return new ScanOption<>(name, effect, Argument.NONE, "", false, Boolean.class::cast);
  }

  /** An option with one value. A default of null leaves the choice to whoever reads the option. */
  static <T> ScanOption<T> value(
      String name, String label, Effect effect, @Nullable T byDefault, Function<String, T> parser) {
    return new ScanOption<>(
        name, effect, Argument.TEXT, label, byDefault, typed -> parser.apply((String) typed));
  }

  static ScanOption<Path> path(String name, String label) {
    return new ScanOption<>(name, Effect.RESOURCES, Argument.PATH, label, null, Path.class::cast);
  }

  /**
   * An option that may be repeated. The parser is given a {@link Path} or a string, as the argument
   * says.
   */
  static <E> ScanOption<List<E>> list(
      String name, String label, Effect effect, Argument argument, Function<Object, E> parser) {
    return new ScanOption<>(
        name, effect, argument, label, List.of(), typed -> List.of(parser.apply(typed)));
  }

  ScanOption<T> shortName(String letter) {
    shortName = letter;
    return this;
  }

  ScanOption<T> help(String sentences) {
    help = sentences;
    return this;
  }

  /** Adds a test that throws {@link InvalidSettingException} for a wrong value. */
  ScanOption<T> checkedBy(Consumer<T> test) {
    check = test;
    return this;
  }

  /** Its names on a command line, with the short one first. */
  public String[] names() {
    return shortName.isEmpty() ? new String[] {name} : new String[] {shortName, name};
  }

  public String help() {
    return help;
  }

  public boolean isRepeatable() {
    return byDefault instanceof List;
  }

  @Nullable T byDefault() {
    return byDefault;
  }

  T parse(Object typed) {
    return parser.apply(typed);
  }

  void check(T value) {
    check.accept(value);
  }

  @Override
  public String toString() {
    return name;
  }
}
