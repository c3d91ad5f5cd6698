package dev.dedupscan.internal.source.content;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;

/** Reads the fields of a structure that are not numbers. */
public final class HeaderFields {
  private HeaderFields() {}

  /** Whether the bytes at {@code at} are the characters of {@code signature}. */
  public static boolean has(ByteBuffer structure, int at, String signature) {
    for (int i = 0; i < signature.length(); i++) {
      if (structure.get(at + i) != (byte) signature.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  public static byte[] bytes(ByteBuffer structure, int at, int length) {
    byte[] field = new byte[length];
    structure.get(at, field);
    return field;
  }

  /** One character for each byte. */
  public static String text(ByteBuffer structure, int at, int length) {
    return new String(bytes(structure, at, length), StandardCharsets.ISO_8859_1);
  }

  /** A GUID as hexadecimal digits, in the order of its bytes on disk. */
  public static String guid(ByteBuffer structure, int at) {
    return HexFormat.of().formatHex(bytes(structure, at, 16));
  }
}
