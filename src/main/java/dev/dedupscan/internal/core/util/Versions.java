package dev.dedupscan.internal.core.util;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Properties;

/** The versions of dedupscan and of the libraries that it was built with. */
public final class Versions {
  private static final Properties BUILT_WITH = load();

  private Versions() {}

  public static String dedupscan() {
    return of("dedupscan");
  }

  public static String of(String component) {
    return Objects.requireNonNull(BUILT_WITH.getProperty(component), component);
  }

  private static Properties load() {
    try (InputStream in = Versions.class.getResourceAsStream("versions.properties")) {
      Properties versions = new Properties();
      versions.load(in);
      return versions;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
