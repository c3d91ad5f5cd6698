package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.findings.Findings;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A file that was passed on unopened. If it turns out to be an image after all, this says so, from
 * the bytes that the scan reads anyway.
 */
record SignatureCheck(String name, Content file, Findings findings) implements Content {
  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    int start = into.position();
    int count = file.read(into, position);
    if (position == 0 && ImageFormat.ofSignature(into, start, count) != ImageFormat.RAW) {
      findings.note(
          name
              + " starts like a disk image but has neither the size nor the name of one, so its own bytes are counted. A name that ends in .img gets it decoded.");
    }
    return count;
  }

  @Override
  public long size() {
    return file.size();
  }

  @Override
  public long nextData(long position) throws IOException {
    return file.nextData(position);
  }

  @Override
  public long nextHole(long position) throws IOException {
    return file.nextHole(position);
  }

  @Override
  public boolean changed() throws IOException {
    return file.changed();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
