package dev.dedupscan.internal.figures.duplicates;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;

/** Keeps the first few of many things in some order, and counts the rest. */
final class Largest<T> {
  private final int most;
  private final Comparator<T> order;
  private final PriorityQueue<T> lastFirst;
  long dropped;

  Largest(int most, Comparator<T> order) {
    this.most = most;
    this.order = order;
    lastFirst = new PriorityQueue<>(order.reversed());
  }

  void add(T item) {
    lastFirst.add(item);
    if (lastFirst.size() > most) {
      lastFirst.remove();
      dropped++;
    }
  }

  List<T> list() {
    return lastFirst.stream().sorted(order).toList();
  }
}
