package dev.dedupscan.internal.fold;

import java.util.ArrayList;
import java.util.List;

/** Arithmetic on arrays of sums. */
public final class Sums {
  private Sums() {}

  public static void add(long[] into, long[] more) {
    for (int i = 0; i < into.length; i++) {
      into[i] += more[i];
    }
  }

  public static List<Long> asList(long[] sums) {
    List<Long> list = new ArrayList<>();
    for (long sum : sums) {
      list.add(sum);
    }
    return list;
  }
}
