package dev.dedupscan.internal.store.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import dev.dedupscan.internal.core.findings.Findings;
import java.io.IOException;
import java.io.StringReader;

/** The findings of one file in a catalogue. They have the form of those in a header. */
public final class RowFindings {
  private RowFindings() {}

  public static byte[] write(Findings findings) {
    return new Gson().toJson(CommonFields.writeFindings(findings)).getBytes(UTF_8);
  }

  public static Findings read(String json) throws IOException {
    return CommonFields.readFindings(JsonFields.parse(new StringReader(json)));
  }

  /** The findings of a file that had another name when it was read. */
  public static byte[] renamed(byte[] json, String before, String now) {
    return json.length == 0
        ? json
        : new String(json, UTF_8).replace(unquoted(before), unquoted(now)).getBytes(UTF_8);
  }

  private static String unquoted(String text) {
    String quoted = new Gson().toJson(text);
    return quoted.substring(1, quoted.length() - 1);
  }
}
