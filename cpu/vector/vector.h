/* The files of this folder are compiled once for each instruction set, named by INSTRUCTION_SET.
 * They are written in the vector extensions of GCC and Clang, and in the few operations below. */
#pragma once

#include "cpu/kernels.h"

#include <string.h>

#define PER_SET(name) G_PASTE(G_PASTE(nppstats_, INSTRUCTION_SET), _##name)
#define INLINE static inline __attribute__((always_inline))

AddTotals PER_SET(add_narrow), PER_SET(add_wide);
CountValues PER_SET(count_singly), PER_SET(count_sliced);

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

INLINE void prefetch(uintptr_t address) {
  __builtin_prefetch((const void *)address);
}

/* `where` is all ones or all zeros in each element. */
#define CHOOSE(where, then, otherwise)                                                             \
  ((__typeof__(then))(((Quads)(where) & (Quads)(then)) | (~(Quads)(where) & (Quads)(otherwise))))

/* Byte order[i] of the vector at `from`, or anything where that is past its end. */
INLINE Bytes load_in_order(const uint8_t *from, Bytes order);

INLINE Bytes min_bytes(Bytes a, Bytes b);
INLINE Bytes max_bytes(Bytes a, Bytes b);
INLINE Words min_words(Words a, Words b);
INLINE Words max_words(Words a, Words b);

/* Sums over the elements within each 32-bit lane. */
INLINE Lanes sum_bytes(Bytes bytes);
INLINE Lanes sum_squared_bytes(Bytes bytes);
INLINE Lanes sum_squared_signed_words(Words words);

INLINE uint64_t total_of(Quads quads);
INLINE unsigned largest_of(Words words);

/* These may drop a NaN. */
INLINE Doubles min_doubles(Doubles a, Doubles b);
INLINE Doubles max_doubles(Doubles a, Doubles b);

INLINE Doubles square_root(Doubles doubles);
INLINE Doubles widen_floats(Floats floats);
INLINE Doubles widen_integers(Integers integers);

#if VECTOR_BYTES > 16
#include "cpu/vector/x86.h"
#else
#include "cpu/vector/portable.h"
#endif
