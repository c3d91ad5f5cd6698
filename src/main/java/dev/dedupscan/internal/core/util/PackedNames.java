package dev.dedupscan.internal.core.util;

import com.google.common.base.Strings;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.RandomAccess;

/**
 * A growing list of names, each kept as its difference from the one before. A million paths then
 * take about a tenth of the memory that strings do. Thread-safe.
 */
public final class PackedNames extends AbstractList<String> implements RandomAccess {
  /** So many names are sorted at once, as strings. */
  private static final int SORTED_AT_ONCE = 1 << 15;

  private final PackedRecords records = new PackedRecords();

  @GuardedBy("this")
  private String last = "";

  @Override
  public synchronized boolean add(String name) {
    int common =
        records.size() % PackedRecords.GROUP == 0 ? 0 : Strings.commonPrefix(last, name).length();
    records.startRecord();
    records.put(common);
    records.put(name.length() - common);
    for (int at = common; at < name.length(); at++) {
      records.put(name.charAt(at));
    }
    last = name;
    return true;
  }

  @Override
  public synchronized String get(int index) {
    PackedRecords.Reader reader = records.groupOf(index);
    StringBuilder name = new StringBuilder();
    for (int i = 0; i <= index % PackedRecords.GROUP; i++) {
      name.setLength((int) reader.next());
      for (long left = reader.next(); left > 0; left--) {
        name.append((char) reader.next());
      }
    }
    return name.toString();
  }

  @Override
  public synchronized int size() {
    return records.size();
  }

  /** A view of so many names, which later additions leave as it is. */
  public List<String> first(int count) {
    return new AbstractList<>() {
      @Override
      public String get(int index) {
        return PackedNames.this.get(Objects.checkIndex(index, count));
      }

      @Override
      public int size() {
        return count;
      }
    };
  }

  /** The places of any list's names, in order of name, without holding all of them as strings. */
  public static int[] sortedOrder(List<String> names) {
    record Head(String name, int at) {}

    int[] parts = new int[names.size()];
    PriorityQueue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::name));
    for (int start = 0; start < parts.length; start += SORTED_AT_ONCE) {
      List<Head> part = new ArrayList<>();
      for (int at = start; at < Math.min(parts.length, start + SORTED_AT_ONCE); at++) {
        part.add(new Head(names.get(at), at));
      }
      part.sort(heads.comparator());
      for (int i = 0; i < part.size(); i++) {
        parts[start + i] = part.get(i).at;
      }
      heads.add(new Head(part.get(0).name, start));
    }
    int[] order = new int[parts.length];
    for (int i = 0; i < order.length; i++) {
      int at = heads.remove().at;
      order[i] = parts[at++];
      if (at < parts.length && at % SORTED_AT_ONCE != 0) {
        heads.add(new Head(names.get(parts[at]), at));
      }
    }
    return order;
  }
}
