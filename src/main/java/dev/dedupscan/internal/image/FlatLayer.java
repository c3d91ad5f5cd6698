package dev.dedupscan.internal.image;

/** Guest bytes that lie in a file as they are: a raw base, a flat extent or a fixed VHD. */
record FlatLayer(ImageFile part, long start, long size) implements Layer {
  @Override
  public void locate(long position, long limit, TableCache tables, MappedRange span) {
    span.stored(part, start + position, size);
  }
}
