package dev.dedupscan.internal.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * How often blocks occur, at any scale.
 *
 * @param weights by reference count, the relative number of distinct blocks; all above 0
 */
public record Repeats(NavigableMap<Long, Double> weights) {
  /** Every block as often as any other, give or take one. */
  public static Repeats even(double ratio) {
    NavigableMap<Long, Double> weights = new TreeMap<>();
    long fewer = (long) ratio;
    weights.put(fewer, 1 - (ratio - fewer));
    if (ratio > fewer) {
      weights.put(fewer + 1, ratio - fewer);
    }
    return new Repeats(weights);
  }

  double distinct() {
    double sum = 0;
    for (double weight : weights.values()) {
      sum += weight;
    }
    return sum;
  }

  double references() {
    double sum = 0;
    for (Map.Entry<Long, Double> entry : weights.entrySet()) {
      sum += entry.getKey() * entry.getValue();
    }
    return sum;
  }

  public double ratio() {
    return references() / distinct();
  }

  /** Reaches another ratio by adding or removing blocks that occur once, where that can do it. */
  public Repeats withRatio(double ratio) {
    if (Math.abs(ratio / ratio() - 1) < 1e-9) {
      return this;
    }
    double singles =
        weights.getOrDefault(1L, 0.0) + (references() - ratio * distinct()) / (ratio - 1);
    if (ratio == 1 || singles <= 0 || weights.lastKey() == 1) {
      return even(ratio);
    }
    NavigableMap<Long, Double> adjusted = new TreeMap<>(weights);
    adjusted.put(1L, singles);
    return new Repeats(adjusted);
  }

  /** So many distinct blocks, each of which occurs {@code references} times. */
  record RepeatClass(long references, long blocks) {}

  /**
   * Scales to exactly {@code references} blocks, of which {@code distinct} differ; the most
   * repeated first. Where a count scales to a fraction of a block, one block takes the references
   * that are left, so a very common block stays as common relative to the whole.
   */
  List<RepeatClass> scale(long references, long distinct) {
    List<RepeatClass> classes = new ArrayList<>();
    double scale = references / references();
    double dueBlocks = 0;
    double dueReferences = 0;
    long blocksLeft = distinct;
    long referencesLeft = references;
    for (Map.Entry<Long, Double> entry : weights.descendingMap().entrySet()) {
      dueBlocks += entry.getValue() * scale;
      dueReferences += entry.getValue() * scale * entry.getKey();
      boolean last = entry.getKey().equals(weights.firstKey());
      long blocks =
          last ? blocksLeft : Math.min((long) Math.ceil(dueBlocks - 1e-6), blocksLeft - 1);
      if (blocks > 0) {
        long most = referencesLeft - (blocksLeft - blocks);
        long taken = last ? most : Math.min(Math.max(Math.round(dueReferences), blocks), most);
        divide(taken, blocks, entry.getKey(), classes);
        dueBlocks -= blocks;
        dueReferences -= taken;
        blocksLeft -= blocks;
        referencesLeft -= taken;
      }
    }
    return classes;
  }

  private static void divide(long references, long blocks, long usual, List<RepeatClass> classes) {
    if (blocks - 1 <= (references - 1) / usual && usual > 1) {
      add(references - (blocks - 1) * usual, 1, classes);
      add(usual, blocks - 1, classes);
    } else {
      add(references / blocks + 1, references % blocks, classes);
      add(references / blocks, blocks - references % blocks, classes);
    }
  }

  private static void add(long references, long blocks, List<RepeatClass> classes) {
    if (blocks > 0) {
      classes.add(new RepeatClass(references, blocks));
    }
  }
}
