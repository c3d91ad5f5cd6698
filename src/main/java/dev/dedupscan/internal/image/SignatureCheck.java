package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A file that was too small to be probed. If it turns out to be an image after all, this says so,
 * from the bytes that the scan reads anyway.
 */
final class SignatureCheck extends Content.Forwarding {
  private final String name;
  private final Findings findings;

  SignatureCheck(String name, Content file, Findings findings) {
    super(file);
    this.name = name;
    this.findings = findings;
  }

  @Override
  public int read(ByteBuffer into, long position) throws IOException {
    int start = into.position();
    int count = super.read(into, position);
    if (position == 0 && ImageFormat.ofSignature(into, start, count) != ImageFormat.RAW) {
      findings.note(
          NoteKind.IMAGE_NOT_DECODED,
          "%s starts like a disk image but has neither the size nor the name of one, so its own"
              + " bytes are counted. A name that ends in .img gets it decoded.",
          name);
    }
    return count;
  }
}
