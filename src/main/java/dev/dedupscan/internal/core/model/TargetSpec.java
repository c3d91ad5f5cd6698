package dev.dedupscan.internal.core.model;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A target as plain data, from which its model can be made again on any host.
 *
 * @param name the target as it was typed, with its settings
 * @param file its definition file. It is null for a built-in target, and where a scan has kept only
 *     the name.
 */
public record TargetSpec(String name, @Nullable DefinitionText file) implements Serializable {
  /** The name of a definition file as it was typed, and the file's content. */
  public record DefinitionText(String name, String text) implements Serializable {}
}
