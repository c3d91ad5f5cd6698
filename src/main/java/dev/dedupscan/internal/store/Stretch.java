package dev.dedupscan.internal.store;

import dev.dedupscan.internal.source.Input;

/** The blocks of an input that start from {@code from} to {@code to}, and have yet to be read. */
public record Stretch(Input input, long from, long to) {
  static Stretch whole(Input input) {
    return new Stretch(input, 0, input.info().size());
  }
}
