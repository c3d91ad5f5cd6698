package dev.dedupscan.internal.block;

import static jdk.incubator.vector.VectorOperators.ROL;
import static jdk.incubator.vector.VectorOperators.XOR;

import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * SHA-1's compression function (FIPS 180-4, section 6.1.2) for one message in each vector lane. It
 * is the only class that names the Vector API: ask {@link VectorModule} before touching it.
 *
 * <p>Arrays are tables with a row for each word and a column for each lane. The code is shaped for
 * the C2 compiler, without which every vector operation allocates:
 *
 * <ul>
 *   <li>No helper takes or returns a vector, since C2 boxes it wherever it declines to inline.
 *   <li>The three loops differ only in {@code f}, but JDK 17 boxes vectors if one loop chooses it.
 *   <li>Rounds are loops. Compile time grows with each operation written, and five rounds to a pass
 *       were no faster than one.
 *   <li>A call does 20 rounds, not 80, so the method is compiled for its calls before its loops ask
 *       for on-stack compilations of their own. It is too long to be inlined and compiled again.
 * </ul>
 */
final class Sha1Rounds {
  private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;

  static final int LANES = INTS.length();

  /** Five rows of working variables, then five of the hash so far. Between steps they agree. */
  static final int STATE_ROWS = 10;

  /** Each round makes the word for 16 rounds later, so the last 16 rows are never used. */
  static final int SCHEDULE_ROWS = 96;

  private Sha1Rounds() {}

  /** Adds to the state the 64 bytes that are in the schedule's first 16 rows. */
  static void compress(int[] state, int[] schedule) {
    twentyRounds(state, schedule, 0, 0x5a827999);
    twentyRounds(state, schedule, 20, 0x6ed9eba1);
    twentyRounds(state, schedule, 40, 0x8f1bbcdc);
    twentyRounds(state, schedule, 60, 0xca62c1d6);
  }

  private static void twentyRounds(int[] state, int[] w, int first, int constant) {
    int end = (first + 20) * LANES;
    IntVector k = IntVector.broadcast(INTS, constant);
    IntVector a = IntVector.fromArray(INTS, state, 0);
    IntVector b = IntVector.fromArray(INTS, state, LANES);
    IntVector c = IntVector.fromArray(INTS, state, 2 * LANES);
    IntVector d = IntVector.fromArray(INTS, state, 3 * LANES);
    IntVector e = IntVector.fromArray(INTS, state, 4 * LANES);
    if (first == 0) {
      for (int t = first * LANES; t < end; t += LANES) {
        IntVector word = IntVector.fromArray(INTS, w, t);
        word.lanewise(XOR, IntVector.fromArray(INTS, w, t + 2 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 8 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 13 * LANES))
            .lanewise(ROL, 1)
            .intoArray(w, t + 16 * LANES);
        IntVector f = c.lanewise(XOR, d).and(b).lanewise(XOR, d);
        IntVector sum = word.add(k).add(e).add(f);
        e = d;
        d = c;
        c = b.lanewise(ROL, 30);
        b = a;
        a = sum.add(a.lanewise(ROL, 5));
      }
    } else if (first == 40) {
      for (int t = first * LANES; t < end; t += LANES) {
        IntVector word = IntVector.fromArray(INTS, w, t);
        word.lanewise(XOR, IntVector.fromArray(INTS, w, t + 2 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 8 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 13 * LANES))
            .lanewise(ROL, 1)
            .intoArray(w, t + 16 * LANES);
        IntVector f = b.or(c).and(d).or(b.and(c));
        IntVector sum = word.add(k).add(e).add(f);
        e = d;
        d = c;
        c = b.lanewise(ROL, 30);
        b = a;
        a = sum.add(a.lanewise(ROL, 5));
      }
    } else {
      for (int t = first * LANES; t < end; t += LANES) {
        IntVector word = IntVector.fromArray(INTS, w, t);
        word.lanewise(XOR, IntVector.fromArray(INTS, w, t + 2 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 8 * LANES))
            .lanewise(XOR, IntVector.fromArray(INTS, w, t + 13 * LANES))
            .lanewise(ROL, 1)
            .intoArray(w, t + 16 * LANES);
        IntVector f = b.lanewise(XOR, c).lanewise(XOR, d);
        IntVector sum = word.add(k).add(e).add(f);
        e = d;
        d = c;
        c = b.lanewise(ROL, 30);
        b = a;
        a = sum.add(a.lanewise(ROL, 5));
      }
    }
    a.intoArray(state, 0);
    b.intoArray(state, LANES);
    c.intoArray(state, 2 * LANES);
    d.intoArray(state, 3 * LANES);
    e.intoArray(state, 4 * LANES);
    if (first == 60) {
      for (int at = 0; at < 5 * LANES; at += LANES) {
        IntVector hash =
            IntVector.fromArray(INTS, state, at)
                .add(IntVector.fromArray(INTS, state, at + 5 * LANES));
        hash.intoArray(state, at);
        hash.intoArray(state, at + 5 * LANES);
      }
    }
  }
}
