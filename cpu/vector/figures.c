/* The figures of many cells. Every instruction set gives the same bits. */
#include "cpu/vector/vector.h"

enum {
  CHAINS = 4 /* vectors whose steps do not wait for each other */
};

/* Before AVX-512, vectors cannot convert 64 bits. Each half is exact as the mantissa of a power of
 * two, so their sum is rounded once, as a conversion is. */
INLINE double to_real(uint64_t whole) {
  RawValue high = {whole >> 32 | UINT64_C(0x4530000000000000)};
  RawValue low = {(whole & UINT32_MAX) | UINT64_C(0x4330000000000000)};
  return (high.real - (0x1p84 + 0x1p52)) + low.real;
}

INLINE void apply(Formula formula, const uint64_t *totals, const uint64_t *counts, size_t length,
                  double *restrict figures) {
  for (size_t i = 0; i < length; i++)
    figures[i] = formula_apply(formula, to_real(totals[i]), to_real(counts[i]));
}

/* The loop is vectorised only where the formula is a constant. */
void PER_SET(apply_formula)(Formula formula, const uint64_t *totals, const uint64_t *counts,
                            size_t length, double *figures) {
  if (formula.mean && formula.root)
    apply((Formula){.mean = true, .root = true}, totals, counts, length, figures);
  else if (formula.mean)
    apply((Formula){.mean = true}, totals, counts, length, figures);
  else if (formula.root)
    apply((Formula){.root = true}, totals, counts, length, figures);
  else
    apply((Formula){0}, totals, counts, length, figures);
}

/* An error is moved by whole octaves to within a factor of 1.51 of the peak's square. The series of
 * 2 artanh(s) = ln((1 + s) / (1 - s)) then has |s| < 0.21, and eleven terms reach the last bit. */
static void make_some_psnrs(const double *errors, double peak, double *psnrs) {
  const Doubles square = (Doubles){0} + peak * peak;
  const uint64_t bias = UINT64_C(2048) << 52;
  Doubles s[CHAINS];
  Doubles of_octaves[CHAINS];
  Doubles series[CHAINS];
  for (size_t i = 0; i < CHAINS; i++) {
    Doubles error = (Doubles)load(errors + i * DOUBLES);
    Quads octaves = ((Quads)square + bias + (UINT64_C(1) << 51) - (Quads)error) >> 52;
    Doubles near = (Doubles)((Quads)error + (octaves << 52) - bias);
    s[i] = (square - near) / (square + near);
    Doubles exponent = (Doubles)(octaves | UINT64_C(0x4330000000000000)) - (0x1p52 + 2048);
    /* Infinite for an error of 0, and NaN for NaN. */
    of_octaves[i] = CHOOSE(error > 0, exponent * (10 * M_LN2 / M_LN10), error + INFINITY);
    series[i] = (Doubles){0} + 20 / M_LN10 / 21;
  }
  for (int power = 19; power > 0; power -= 2) {
    for (size_t i = 0; i < CHAINS; i++)
      series[i] = series[i] * (s[i] * s[i]) + 20 / M_LN10 / power;
  }
  for (size_t i = 0; i < CHAINS; i++)
    memcpy(psnrs + i * DOUBLES, (Doubles[]){of_octaves[i] + s[i] * series[i]}, sizeof(Doubles));
}

void PER_SET(make_psnrs)(const double *errors, size_t length, double peak, double *psnrs) {
  const size_t step = CHAINS * DOUBLES;
  for (; length >= step; length -= step, errors += step, psnrs += step)
    make_some_psnrs(errors, peak, psnrs);
  if (length == 0)
    return;
  double rest[CHAINS * DOUBLES] = {0};
  make_some_psnrs(memcpy(rest, errors, length * sizeof *errors), peak, rest);
  memcpy(psnrs, rest, length * sizeof *psnrs);
}
