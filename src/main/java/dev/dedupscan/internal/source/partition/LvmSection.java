package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.io.StreamTokenizer;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** One section of the text in which LVM2 describes a volume group. */
final class LvmSection {
  private static final int DEPTH_LIMIT = 16;
  private static final String MALFORMED = "its LVM metadata is malformed";

  /** No count or offset is this large, so products of two bounded ones cannot overflow. */
  private static final long NUMBER_LIMIT = 1L << 48;

  final Map<String, LvmSection> sections = new LinkedHashMap<>();

  /** A single value is kept as a list of one. */
  private final Map<String, List<String>> values = new HashMap<>();

  static LvmSection parse(String text) throws IOException {
    StreamTokenizer tokens = new StreamTokenizer(new StringReader(text));
    tokens.resetSyntax();
    tokens.wordChars('!', 0xFF);
    tokens.whitespaceChars(0, ' ');
    tokens.whitespaceChars(',', ',');
    "{}[]=".chars().forEach(tokens::ordinaryChar);
    tokens.commentChar('#');
    tokens.quoteChar('"');
    return read(tokens, 0);
  }

  private static LvmSection read(StreamTokenizer tokens, int depth) throws IOException {
    check(depth < DEPTH_LIMIT, MALFORMED);
    LvmSection section = new LvmSection();
    while (tokens.nextToken() == StreamTokenizer.TT_WORD) {
      String key = tokens.sval;
      if (tokens.nextToken() == '{') {
        section.sections.put(key, read(tokens, depth + 1));
      } else {
        check(tokens.ttype == '=', MALFORMED);
        section.values.put(key, readValues(tokens));
      }
    }
    check(tokens.ttype == (depth == 0 ? StreamTokenizer.TT_EOF : '}'), MALFORMED);
    return section;
  }

  private static List<String> readValues(StreamTokenizer tokens) throws IOException {
    if (tokens.nextToken() != '[') {
      return List.of(value(tokens));
    }
    List<String> list = new ArrayList<>();
    while (tokens.nextToken() != ']') {
      list.add(value(tokens));
    }
    return list;
  }

  private static String value(StreamTokenizer tokens) throws IOException {
    check(tokens.ttype == StreamTokenizer.TT_WORD || tokens.ttype == '"', MALFORMED);
    return tokens.sval;
  }

  /** Empty if there is none. */
  LvmSection section(String key) {
    return sections.getOrDefault(key, new LvmSection());
  }

  List<String> list(String key) {
    return values.getOrDefault(key, List.of());
  }

  String text(String key) throws IOException {
    check(list(key).size() == 1, MALFORMED);
    return list(key).get(0);
  }

  long number(String key) throws IOException {
    return toNumber(text(key));
  }

  static long toNumber(String text) throws IOException {
    long number = Objects.requireNonNullElse(Longs.tryParse(text), -1L);
    check(number >= 0 && number < NUMBER_LIMIT, MALFORMED);
    return number;
  }
}
