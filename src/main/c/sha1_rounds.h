/*
 * The 80 rounds of FIPS 180-4, section 6.1.2, in the vector extensions of GCC and Clang. sha1.c
 * includes this once for each width, to define the function ROUNDS on LANES lanes for a TARGET.
 */
#define EACH_OF_4(f, n, s) f(n, s), f(n + 1, s), f(n + 2, s), f(n + 3, s)
#if LANES == 4
#define EACH_LANE(f, s) EACH_OF_4(f, 0, s)
#elif LANES == 8
#define EACH_LANE(f, s) EACH_OF_4(f, 0, s), EACH_OF_4(f, 4, s)
#else
#define EACH_LANE(f, s) \
  EACH_OF_4(f, 0, s), EACH_OF_4(f, 4, s), EACH_OF_4(f, 8, s), EACH_OF_4(f, 12, s)
#endif

#ifdef __clang__
#define SHUFFLE(type, a, b, ...) __builtin_shufflevector((type)(a), (type)(b), __VA_ARGS__)
#define UNROLL _Pragma("unroll")
#else
#define SHUFFLE(type, a, b, ...) __builtin_shuffle((type)(a), (type)(b), (type){__VA_ARGS__})
#define UNROLL _Pragma("GCC unroll 80")
#endif

#define ROTATE(x, bits) ((x) << (bits) | (x) >> (32 - (bits)))

/* These give, for lane n, its place in two vectors laid end to end. */
#define REVERSED_BYTES(n, unused) 4 * (n) + 3, 4 * (n) + 2, 4 * (n) + 1, 4 * (n)
#define WOVEN(n, half) (((n) & ~3) + 2 * (half) + ((n) >> 1 & 1) + ((n) & 1) * LANES)
#define LOWER(n, s) ((n) & (s) ? (n) - (s) + LANES : (n))
#define UPPER(n, s) ((n) & (s) ? (n) + LANES : (n) + (s))

/* Each row trades runs of words with the row that lies a distance below it. */
#define TRADE(rows, distance, first, first_argument, second, second_argument)               \
  UNROLL for (int i = 0; i < 16; i++) {                                                     \
    if ((i & (distance)) == 0) {                                                            \
      Words above = rows[i], below = rows[i + (distance)];                                  \
      rows[i] = SHUFFLE(Words, above, below, EACH_LANE(first, first_argument));             \
      rows[i + (distance)] = SHUFFLE(Words, above, below, EACH_LANE(second, second_argument)); \
    }                                                                                       \
  }

TARGET static void ROUNDS(State state, const uint8_t *const *inputs, size_t steps) {
  typedef uint32_t Words __attribute__((vector_size(4 * LANES)));
  typedef uint8_t Bytes __attribute__((vector_size(4 * LANES)));

  Words sums[STATE_WORDS];
  UNROLL for (int i = 0; i < STATE_WORDS; i++) {
    memcpy(&sums[i], state[i], sizeof(Words));
  }
  for (size_t at = 0; at < steps * STEP_BYTES; at += STEP_BYTES) {
    /* The rows form squares of LANES words, which are transposed to give each row one word. */
    Words rows[16];
    UNROLL for (int i = 0; i < 16; i++) {
      Bytes bytes;
      memcpy(&bytes, inputs[i % LANES] + at + (size_t)(i / LANES) * sizeof bytes, sizeof bytes);
      rows[i] = (Words)SHUFFLE(Bytes, bytes, bytes, EACH_LANE(REVERSED_BYTES, 0));
    }
    TRADE(rows, 1, WOVEN, 0, WOVEN, 1)
    TRADE(rows, 2, LOWER, 2, UPPER, 2)
#if LANES > 4
    TRADE(rows, 4, LOWER, 4, UPPER, 4)
#endif
#if LANES > 8
    TRADE(rows, 8, LOWER, 8, UPPER, 8)
#endif

    /* Weaving is one instruction everywhere, but leaves the middle two of four rows exchanged. */
    Words w[16];
    UNROLL for (int i = 0; i < 16; i++) {
      w[i] = rows[(i & ~3) | (i & 1) << 1 | (i >> 1 & 1)];
    }

    Words a = sums[0], b = sums[1], c = sums[2], d = sums[3], e = sums[4];
    UNROLL for (int t = 0; t < 80; t++) {
      if (t >= 16) {
        Words mix = w[t % 16] ^ w[(t + 2) % 16] ^ w[(t + 8) % 16] ^ w[(t + 13) % 16];
        w[t % 16] = ROTATE(mix, 1);
      }
      e += w[t % 16];
      if (t < 20) {
        e += (d ^ (b & (c ^ d))) + 0x5a827999u;
      } else if (t < 40) {
        e += (b ^ c ^ d) + 0x6ed9eba1u;
      } else if (t < 60) {
        e += (c ^ ((b ^ c) & (c ^ d))) + 0x8f1bbcdcu;
      } else {
        e += (b ^ c ^ d) + 0xca62c1d6u;
      }
      Words newest = e + ROTATE(a, 5);
      e = d;
      d = c;
      c = ROTATE(b, 30);
      b = a;
      a = newest;
    }
    sums[0] += a;
    sums[1] += b;
    sums[2] += c;
    sums[3] += d;
    sums[4] += e;
  }
  UNROLL for (int i = 0; i < STATE_WORDS; i++) {
    memcpy(state[i], &sums[i], sizeof(Words));
  }
}

#undef EACH_LANE
#undef LANES
#undef ROUNDS
#undef TARGET
