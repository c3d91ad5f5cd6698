/* The form of XXH3-128 for long inputs, as the xxHash specification 0.2.0 defines it. */
#include "kernel.h"

#if defined(__x86_64__)
#include <immintrin.h>
#include <string.h>

#define AVX2 __attribute__((target("avx2")))

enum { STRIPE_BYTES = 64, STRIPES_PER_ROUND = 16, SECRET_BYTES = 192 };

static const uint64_t PRIME32[] = {0x9e3779b1, 0x85ebca77, 0xc2b2ae3d};
static const uint64_t PRIME64[] = {0x9e3779b185ebca87, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
                                   0x85ebca77c2b2ae63, 0x27d4eb2f165667c5};
static const char SECRET[SECRET_BYTES + 1] =
    "\xb8\xfe\x6c\x39\x23\xa4\x4b\xbe\x7c\x01\x81\x2c\xf7\x21\xad\x1c"
    "\xde\xd4\x6d\xe9\x83\x90\x97\xdb\x72\x40\xa4\xa4\xb7\xb3\x67\x1f"
    "\xcb\x79\xe6\x4e\xcc\xc0\xe5\x78\x82\x5a\xd0\x7d\xcc\xff\x72\x21"
    "\xb8\x08\x46\x74\xf7\x43\x24\x8e\xe0\x35\x90\xe6\x81\x3a\x26\x4c"
    "\x3c\x28\x52\xbb\x91\xc3\x00\xcb\x88\xd0\x65\x8b\x1b\x53\x2e\xa3"
    "\x71\x64\x48\x97\xa2\x0d\xf9\x4e\x38\x19\xef\x46\xa9\xde\xac\xd8"
    "\xa8\xfa\x76\x3f\xe3\x9c\x34\x3f\xf9\xdc\xbb\xc7\xc7\x0b\x4f\x1d"
    "\x8a\x51\xe0\x4b\xcd\xb4\x59\x31\xc8\x9f\x7e\xc9\xd9\x78\x73\x64"
    "\xea\xc5\xac\x83\x34\xd3\xeb\xc3\xc5\x81\xa0\xff\xfa\x13\x63\xeb"
    "\x17\x0d\xdd\x51\xb7\xf0\xda\x49\xd3\x16\x55\x26\x29\xd4\x68\x9e"
    "\x2b\x16\xbe\x58\x7d\x47\xa1\xfc\x8f\xf8\xb8\xd1\x7a\xd0\x31\xce"
    "\x45\xcb\x3a\x8f\x95\x16\x04\x28\xaf\xd7\xfb\xca\xbb\x4b\x40\x7e";

/* Half of the eight sums. */
typedef uint64_t Sums __attribute__((vector_size(32)));

AVX2 static inline Sums load(const void *bytes) {
  Sums sums;
  memcpy(&sums, bytes, sizeof sums);
  return sums;
}

AVX2 static inline Sums add_half(Sums sums, const uint8_t *input, const char *secret) {
  Sums words = load(input);
  Sums keyed = words ^ load(secret);
  Sums products = (Sums)_mm256_mul_epu32((__m256i)keyed, (__m256i)(keyed >> 32));
  Sums neighbours = (Sums)_mm256_shuffle_epi32((__m256i)words, _MM_SHUFFLE(1, 0, 3, 2));
  return sums + (products + neighbours);
}

AVX2 static inline Sums scramble(Sums sums, const char *secret) {
  return (sums ^ sums >> 47 ^ load(secret)) * PRIME32[0];
}

AVX2 static uint64_t merge(Sums first, Sums second, const char *secret, uint64_t sum) {
  Sums keyed[] = {first ^ load(secret), second ^ load(secret + sizeof first)};
  for (int i = 0; i < 4; i++) {
    __uint128_t product = (__uint128_t)keyed[i / 2][i % 2 * 2] * keyed[i / 2][i % 2 * 2 + 1];
    sum += (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  sum = (sum ^ sum >> 37) * 0x165667919e3779f9;
  return sum ^ sum >> 32;
}

AVX2 static void hash_one(const struct blocks *blocks, int32_t block) {
  const uint8_t *input = blocks->data + blocks->offsets[block];
  size_t length = (size_t)blocks->lengths[block];
  const char *last_secret = SECRET + SECRET_BYTES - STRIPE_BYTES;
  Sums first = {PRIME32[2], PRIME64[0], PRIME64[1], PRIME64[2]};
  Sums second = {PRIME64[3], PRIME32[1], PRIME64[4], PRIME32[0]};
  for (size_t stripe = 0; stripe < (length - 1) / STRIPE_BYTES; stripe++) {
    const char *secret = SECRET + 8 * (stripe % STRIPES_PER_ROUND);
    first = add_half(first, input + stripe * STRIPE_BYTES, secret);
    second = add_half(second, input + stripe * STRIPE_BYTES + 32, secret + 32);
    if (stripe % STRIPES_PER_ROUND == STRIPES_PER_ROUND - 1) {
      first = scramble(first, last_secret);
      second = scramble(second, last_secret + 32);
    }
  }
  /* The last stripe ends with the block, and so may overlap the one before. */
  first = add_half(first, input + length - STRIPE_BYTES, last_secret - 7);
  second = add_half(second, input + length - 32, last_secret - 7 + 32);
  blocks->highs[block] = (int64_t)merge(first, second, last_secret - 11, ~(length * PRIME64[1]));
  blocks->lows[block] = (int32_t)(merge(first, second, SECRET + 11, length * PRIME64[0]) >> 32);
}

void xxh3_hash(const struct blocks *blocks) {
  for (int32_t block = 0; block < blocks->count; block++) {
    if (blocks->lengths[block] > XXH3_SHORT_BYTES) {
      hash_one(blocks, block);
    }
  }
}

#else
void xxh3_hash(const struct blocks *blocks) {
  (void)blocks;
}
#endif
