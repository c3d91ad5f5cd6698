package dev.dedupscan.internal.analysis;

import java.util.ArrayList;
import java.util.List;

/** Arithmetic on arrays of sums. */
final class Sums {
  private Sums() {}

  static void add(long[] into, long[] more) {
    for (int i = 0; i < into.length; i++) {
      into[i] += more[i];
    }
  }

  static List<Long> asList(long[] sums) {
    List<Long> list = new ArrayList<>();
    for (long sum : sums) {
      list.add(sum);
    }
    return list;
  }
}
