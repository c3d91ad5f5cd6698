package dev.dedupscan.internal.source.archive;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One record of a pax header. Its value has one character for each byte.
 *
 * @param keyAt where its key starts in the header
 */
record PaxRecord(String key, String value, int keyAt) {
  /** Each record starts with its own length, since a value may hold any byte. */
  static List<PaxRecord> allIn(byte[] header) throws IOException {
    String text = new String(header, ISO_8859_1);
    List<PaxRecord> records = new ArrayList<>();
    for (int at = 0; at < text.length() && text.charAt(at) != 0; ) {
      int space = text.indexOf(' ', at);
      Integer length = space < 0 ? null : Ints.tryParse(text.substring(at, space));
      int end = length == null || length > text.length() - at ? at : at + length;
      int equals = text.indexOf('=', at);
      Structures.check(
          space < equals && equals < end - 1 && end > at, "an extended header is damaged");
      records.add(
          new PaxRecord(
              text.substring(space + 1, equals), text.substring(equals + 1, end - 1), space + 1));
      at = end;
    }
    return records;
  }
}
