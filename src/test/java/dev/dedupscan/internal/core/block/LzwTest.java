package dev.dedupscan.internal.core.block;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.block.BuiltInCodec.LzwEncoder;
import dev.dedupscan.spi.BlockSizer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LzwTest {
  @Test
  void encodesTheTextbookExample() {
    // T O B E O R N O T, TO BE OR TOB EO RN OT: one code of 8 bits and fifteen of 9.
    byte[] text = "TOBEORNOTTOBEORTOBEORNOT".getBytes(StandardCharsets.US_ASCII);
    assertThat(encode(new LzwEncoder(), text)).hasSize(18).startsWith('T', 'O' >> 1);
  }

  @Test
  void roundTripsWithOneEncoderForAllBlocks() {
    Random random = new Random(7);
    LzwEncoder encoder = new LzwEncoder();
    try (BlockSizer sizer = Codecs.parse("LZW").newSizer(40_000)) {
      for (int trial = 0; trial < 300; trial++) {
        byte[] block = new byte[1 + random.nextInt(trial % 2 == 0 ? 20 : 40_000)];
        int alphabet = 1 << random.nextInt(9);
        for (int i = 0; i < block.length; i++) {
          block[i] = (byte) -random.nextInt(alphabet);
        }
        byte[] encoded = encode(encoder, block);
        assertThat(decode(encoded)).as("trial %d", trial).isEqualTo(block);

        byte[] shifted = new byte[block.length + 6];
        System.arraycopy(block, 0, shifted, 3, block.length);
        assertThat(sizer.compressedSize(shifted, 3, block.length)).isEqualTo(encoded.length);
      }
    }
  }

  private static byte[] encode(LzwEncoder encoder, byte[] block) {
    byte[] out = new byte[LzwEncoder.maxLength(block.length)];
    return Arrays.copyOf(out, encoder.encode(block, 0, block.length, out));
  }

  private static byte[] decode(byte[] encoded) {
    List<String> phrases = new ArrayList<>();
    for (char c = 0; c < 256; c++) {
      phrases.add(String.valueOf(c));
    }
    StringBuilder text = new StringBuilder();
    String previous = "";
    int bit = 0;
    for (int index = 0; ; index++) {
      int width = Math.min(12, Integer.toBinaryString(255 + index).length());
      if (bit + width > 8 * encoded.length) {
        return text.toString().getBytes(StandardCharsets.ISO_8859_1);
      }
      int code = 0;
      for (int end = bit + width; bit < end; bit++) {
        code = 2 * code + ((encoded[bit / 8] >> (7 - bit % 8)) & 1);
      }
      String phrase = code < phrases.size() ? phrases.get(code) : previous + previous.charAt(0);
      if (index > 0 && phrases.size() < 4096) {
        phrases.add(previous + phrase.charAt(0));
      }
      text.append(phrase);
      previous = phrase;
    }
  }
}
