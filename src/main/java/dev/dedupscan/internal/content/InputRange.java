package dev.dedupscan.internal.content;

/** The blocks of an input that start from {@code from} to {@code to}, and have yet to be read. */
public record InputRange(Input input, long from, long to) {
  public static InputRange whole(Input input) {
    return new InputRange(input, 0, input.info().size());
  }
}
