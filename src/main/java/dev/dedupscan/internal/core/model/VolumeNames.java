package dev.dedupscan.internal.core.model;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.PackedNames;
import dev.dedupscan.internal.core.util.SplitMix;
import java.util.List;

/** Numbers the volumes of a scan from 0, in little memory. A name keeps its number. Thread-safe. */
public final class VolumeNames {
  public static final int LIMIT = 1_000_000;

  /** A slot holds a number plus one in these bits, and some of the name's hash in the others. */
  private static final int NUMBER_MASK = (1 << 21) - 1;

  private final PackedNames names = new PackedNames();

  @GuardedBy("this")
  private int[] slots = new int[16];

  public synchronized int idOf(String name) {
    int slot = slotOf(name);
    if (slots[slot] != 0) {
      return (slots[slot] & NUMBER_MASK) - 1;
    }
    checkCount(names.size() + 1L);
    names.add(name);
    slots[slot] = hashBits(name) | names.size();
    if (names.size() > slots.length / 4 * 3) {
      slots = new int[2 * slots.length];
      for (int number = 0; number < names.size(); number++) {
        String known = names.get(number);
        slots[slotOf(known)] = hashBits(known) | number + 1;
      }
    }
    return names.size() - 1;
  }

  /** The number of a name, or -1 if it has none yet. */
  public synchronized int find(String name) {
    return (slots[slotOf(name)] & NUMBER_MASK) - 1;
  }

  private static int hashBits(String name) {
    return (int) SplitMix.of(name) & ~NUMBER_MASK;
  }

  /** The name's slot, or the free one that it would take. */
  @GuardedBy("this")
  private int slotOf(String name) {
    long hash = SplitMix.of(name);
    for (int slot = (int) (hash >>> Integer.SIZE) & slots.length - 1;
        ;
        slot = slot + 1 & slots.length - 1) {
      int held = slots[slot];
      if (held == 0
          || ((held ^ (int) hash) & ~NUMBER_MASK) == 0
              && names.get((held & NUMBER_MASK) - 1).equals(name)) {
        return slot;
      }
    }
  }

  /** Empty for the one volume of a scan that has none. */
  public String nameOf(int number) {
    return names.isEmpty() ? "" : names.get(number);
  }

  /** The names so far, in the order of their numbers. */
  public List<String> names() {
    return names.first(names.size());
  }

  public static void checkCount(long volumes) {
    require(
        volumes <= LIMIT,
        "there are more than 1,000,000 volumes; use --volumes children or arguments, or --min-size");
  }
}
