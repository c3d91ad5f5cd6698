package dev.dedupscan.internal.source.image;

/** Guest bytes that lie in a file as they are: a raw base, a flat extent or a fixed VHD. */
record FlatLayer(Part part, long start, long size) implements Layer {
  @Override
  public void locate(long position, long limit, Tables tables, Span span) {
    span.stored(part, start + position, size);
  }
}
