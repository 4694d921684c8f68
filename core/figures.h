/* Bin edges, and the last step from a total to a figure. Shared with device code, which needs them
 * for results that stay on the GPU. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "core/raw.h"

#ifdef __CUDACC__
#define SHARED static __device__ __forceinline__
#else
#define SHARED static inline
#endif

__extension__ typedef __int128 Wide;
__extension__ typedef unsigned __int128 UnsignedWide;

/* A figure is one total, perhaps divided by the count, perhaps under a root. */
typedef struct {
  RawWord word;
  bool mean;
  bool root;
} Formula;

SHARED bool raw_is_twos_complement(RawWord word, bool signed_samples) {
  return signed_samples && (word == RAW_SUM || word == RAW_MIN || word == RAW_MAX);
}

/* Level k of nppstats_even_levels(), given the range's quotient and remainder by the bin count. */
SHARED int64_t even_level(int32_t lower, uint32_t width, uint32_t wider_bins, uint32_t k) {
  return lower + (int64_t)k * width + (k < wider_bins ? k : wider_bins);
}

SHARED double formula_apply(Formula formula, double total, double count) {
  double value = formula.mean ? total / count : total;
  return formula.root ? sqrt(value) : value;
}

SHARED int64_t saturate(UnsignedWide magnitude, bool negative, unsigned bits) {
  uint64_t most = (UINT64_C(1) << (bits - 1)) - !negative;
  uint64_t kept = magnitude > most ? most : (uint64_t)magnitude;
  return (int64_t)(negative ? 0 - kept : kept);
}

/* All ones where the result does not fit. */
SHARED UnsignedWide shift_up(UnsignedWide value, int64_t places) {
  if (value == 0 || places == 0)
    return value;
  return places >= 128 || value >> (128 - places) ? ~(UnsignedWide)0 : value << places;
}

/* Rounds half to even. Needs places > 0 and value < 2^127. */
SHARED UnsignedWide shift_down(UnsignedWide value, int64_t places) {
  if (places >= 128)
    return 0;
  UnsignedWide half = (UnsignedWide)1 << (places - 1);
  return (value + half - 1 + ((value >> places) & 1)) >> places;
}

/* The floor of the root. A double gives 53 bits, and one Newton step leaves the loops at most a
 * turn or two. */
SHARED uint64_t whole_root(UnsignedWide value) {
  uint64_t root = (uint64_t)fmin(sqrt((double)value), 0x1.fffffffffffffp63);
  if (root >> 48) {
    double excess = (double)(Wide)(value - (UnsignedWide)root * root);
    Wide closer = (Wide)root + (int64_t)(excess / (2.0 * (double)root));
    root = closer > UINT64_MAX ? UINT64_MAX : (uint64_t)closer;
  }
  while ((UnsignedWide)root * root > value)
    root--;
  while (root < UINT64_MAX && (UnsignedWide)(root + 1) * (root + 1) <= value)
    root++;
  return root;
}

/* The total, or its root, times 2^-scale, with a single rounding. */
SHARED int64_t scale_whole(Wide total, bool root, int scale, unsigned bits) {
  UnsignedWide magnitude = total < 0 ? -(UnsignedWide)total : (UnsignedWide)total;
  int64_t places = scale;
  if (root) {
    /* Rounding needs the bit below the result's last, and whether any further one is set. */
    if (places < 1) {
      magnitude = shift_up(magnitude, 2 * (1 - places));
      places = 1;
    }
    UnsignedWide floor_root = whole_root(magnitude);
    magnitude = 2 * floor_root + (floor_root * floor_root != magnitude);
    places++;
  }
  magnitude = places > 0 ? shift_down(magnitude, places) : shift_up(magnitude, -places);
  return saturate(magnitude, total < 0, bits);
}

SHARED int64_t scale_real(double value, int scale, unsigned bits) {
  if (isnan(value))
    return 0;
  double magnitude = rint(ldexp(fabs(value), scale == INT32_MIN ? INT32_MAX : -scale));
  return saturate((uint64_t)fmin(magnitude, 0x1p63), value < 0, bits);
}
