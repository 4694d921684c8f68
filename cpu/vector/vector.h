/* The files of this folder are compiled once for each instruction set, named by INSTRUCTION_SET.
 * They are written in the vector extensions of GCC and Clang, and in the few operations below. */
#pragma once

#include "cpu/kernels.h"

#include <string.h>

#define PER_SET(name) G_PASTE(G_PASTE(nppstats_, INSTRUCTION_SET), _##name)
#define INLINE static inline __attribute__((always_inline))

AddTotals PER_SET(add_narrow), PER_SET(add_wide);
CountValues PER_SET(count_singly), PER_SET(count_patches), PER_SET(count_sliced);
AddColumns PER_SET(add_columns);
FoldColumns PER_SET(fold_columns);
ScoreWindows PER_SET(score_windows);
ReadFloats PER_SET(read_floats);
HalveRows PER_SET(halve_rows);
ScoreGaussians PER_SET(score_gaussians);
ApplyFormula PER_SET(apply_formula);
MakePsnrs PER_SET(make_psnrs);

typedef uint8_t Bytes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint16_t Words __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t Lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef uint64_t Quads __attribute__((vector_size(VECTOR_BYTES)));
typedef double Doubles __attribute__((vector_size(VECTOR_BYTES)));
/* As many as there are Doubles. */
typedef float Floats __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef int32_t Integers __attribute__((vector_size(VECTOR_BYTES / 2)));
typedef int16_t Shorts __attribute__((vector_size(VECTOR_BYTES / 4)));

#define DOUBLES (VECTOR_BYTES / sizeof(double))

INLINE Bytes load(const void *from) {
  Bytes vector;
  memcpy(&vector, from, sizeof vector);
  return vector;
}

/* 0, 1, 2 and so on. */
INLINE Bytes places(void) {
  Quads quads = {0};
  for (size_t i = 0; i < sizeof quads / sizeof quads[0]; i++)
    quads[i] = 0x0706050403020100 + i * 0x0808080808080808;
  return (Bytes)quads;
}

INLINE void prefetch(uintptr_t address) {
  __builtin_prefetch((const void *)address);
}

/* `where` is all ones or all zeros in each element. */
#define CHOOSE(where, then, otherwise)                                                             \
  ((__typeof__(then))(((Quads)(where) & (Quads)(then)) | (~(Quads)(where) & (Quads)(otherwise))))

/* One of a Format's orders, for a vector that is loaded `moved` bytes before the step. */
typedef struct {
  Bytes bytes;
  uint8_t moved;
  /* What the order of samples follows from. */
  bool words, swap_bytes;
  unsigned run_bytes;
  bool has_equal_lanes; /* of a mask's order: every lane takes bytes 0 to 3 */
} Order;

/* Byte moved + bytes[i] of the vector at `from`, or anything where that is past its end. */
INLINE Bytes load_in_order(const uint8_t *from, Order order);
/* The same for a mask, with all ones for each byte that is not 0. On 16 bytes, a step has at most
 * eight pixels. */
INLINE Bytes load_marks(const uint8_t *from, Order order);

INLINE Bytes min_bytes(Bytes a, Bytes b);
INLINE Bytes max_bytes(Bytes a, Bytes b);
INLINE Words min_words(Words a, Words b);
INLINE Words max_words(Words a, Words b);
INLINE Bytes distances(bool words, Bytes a, Bytes b);
/* Of signed words. */
INLINE Words magnitudes_of(Words words);
/* The upper 16 bits of each square. */
INLINE Words upper_squares_of(Words words);

/* Half a vector of bytes, and the first or second half of some words, in the same order. */
INLINE Words load_widened(const uint8_t *from);
INLINE Lanes widen_words(Words words, bool second_half);

/* Sums over the elements within each 32-bit lane. */
INLINE Lanes sum_bytes(Bytes bytes);
INLINE Lanes sum_squared_bytes(Bytes bytes);
INLINE Lanes sum_squared_signed_words(Words words);
/* The sums of lanes 0 and 1, 2 and 3 and so on, through both vectors. */
INLINE Lanes sum_lane_pairs(Lanes first, Lanes second);

INLINE uint64_t total_of(Quads quads);
INLINE unsigned largest_of(Words words);

/* 1 << places, which are below 8. */
INLINE Bytes one_bit(Bytes places);
INLINE Quads is_nonzero(Quads quads);

/* These may drop a NaN. */
INLINE Doubles min_doubles(Doubles a, Doubles b);
INLINE Doubles max_doubles(Doubles a, Doubles b);

INLINE Doubles square_root(Doubles doubles);
INLINE Doubles widen_floats(Floats floats);
INLINE Doubles widen_integers(Integers integers);

/* A set that counts histograms in patches also has MOST_WINDOWS and count_top_bits(). */
#if VECTOR_BYTES > 16
#include "cpu/vector/avx.h"
#elif defined __x86_64__
#include "cpu/vector/sse2.h"
#elif defined __AARCH64EL__
#include "cpu/vector/neon.h"
#else
#error "The CPU kernels need 64-bit x86 or ARM"
#endif

INLINE Bytes larger(bool words, Bytes a, Bytes b) {
  return words ? (Bytes)max_words((Words)a, (Words)b) : max_bytes(a, b);
}

INLINE Bytes smaller(bool words, Bytes a, Bytes b) {
  return words ? (Bytes)min_words((Words)a, (Words)b) : min_bytes(a, b);
}
