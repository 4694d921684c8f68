/* Totals in 128 bits, and the figures made from them. */
#include "core/results.h"

G_STATIC_ASSERT(RAW_MEASURE(RAW_COUNT) == 0 && RAW_MEASURE(RAW_SUM) == NPPSTATS_MEASURE_SUM);
G_STATIC_ASSERT(RAW_MEASURE(RAW_MIN) == NPPSTATS_MEASURE_RANGE);
G_STATIC_ASSERT(RAW_MEASURE(RAW_MAX) == NPPSTATS_MEASURE_RANGE);
G_STATIC_ASSERT(RAW_MEASURE(RAW_DIFF_MAX) == NPPSTATS_MEASURE_DIFF_MAX);
G_STATIC_ASSERT(NPPSTATS_MEASURE_ALL ==
                ((2 * RAW_MEASURE(RAW_WORDS - 1) - 1) | NPPSTATS_MEASURE_BINS));

static const Formula formulas[] = {
    [NPPSTATS_COUNT] = {RAW_COUNT},
    [NPPSTATS_SUM] = {RAW_SUM},
    [NPPSTATS_MEAN] = {RAW_SUM, .mean = true},
    [NPPSTATS_L2] = {RAW_SQUARES, .root = true},
    [NPPSTATS_RMS] = {RAW_SQUARES, .mean = true, .root = true},
    [NPPSTATS_MIN] = {RAW_MIN},
    [NPPSTATS_MAX] = {RAW_MAX},
    [NPPSTATS_DIFF_L1] = {RAW_DIFF_SUM},
    [NPPSTATS_DIFF_L2] = {RAW_DIFF_SQUARES, .root = true},
    [NPPSTATS_DIFF_L2_SQUARED] = {RAW_DIFF_SQUARES},
    [NPPSTATS_DIFF_INF] = {RAW_DIFF_MAX},
    [NPPSTATS_MAE] = {RAW_DIFF_SUM, .mean = true},
    [NPPSTATS_MSE] = {RAW_DIFF_SQUARES, .mean = true},
};

static const size_t number_offsets[] = {
    [RAW_SUM] = offsetof(NppStatsTotals, sum),
    [RAW_SQUARES] = offsetof(NppStatsTotals, squares),
    [RAW_MIN] = offsetof(NppStatsTotals, min),
    [RAW_MAX] = offsetof(NppStatsTotals, max),
    [RAW_DIFF_SUM] = offsetof(NppStatsTotals, diff_sum),
    [RAW_DIFF_SQUARES] = offsetof(NppStatsTotals, diff_squares),
    [RAW_DIFF_MAX] = offsetof(NppStatsTotals, diff_max),
};
G_STATIC_ASSERT(G_N_ELEMENTS(number_offsets) == RAW_WORDS);

#define NUMBER(totals, word) G_STRUCT_MEMBER(NppStatsNumber, totals, number_offsets[word])

static Wide to_wide(NppStatsNumber number) {
  return (Wide)((UnsignedWide)number.whole.high << 64 | number.whole.low);
}

static NppStatsNumber from_wide(Wide value) {
  return (NppStatsNumber){.whole = {(uint64_t)value, (int64_t)(value >> 64)}};
}

static Wide whole_total(const NppStatsTotals *totals, RawWord word) {
  return word == RAW_COUNT ? totals->count : to_wide(NUMBER(totals, word));
}

static double real_total(const NppStatsTotals *totals, RawWord word) {
  if (totals->is_real && word != RAW_COUNT)
    return NUMBER(totals, word).real;
  Wide total = whole_total(totals, word);
  /* The 128-bit conversion is a library call, and a frame's totals do not need it. */
  return total == (int64_t)total ? (double)(int64_t)total : (double)total;
}

const Formula *nppstats_formula(NppStatsFigure figure) {
  return figure == NPPSTATS_STDDEV || figure >= G_N_ELEMENTS(formulas) ? NULL : &formulas[figure];
}

void nppstats_totals_from_raw(NppStatsTotals *totals, const RawTotals *raw, const SampleType *type,
                              NppStatsMeasure measure) {
  totals->count = raw->word[RAW_COUNT].whole;
  totals->is_real = type->is_real;
  NppStatsMeasure kept = totals->count ? measure : 0;
  bool is_signed = type->is_signed && !type->is_real;
  /* A real number shares the low half. */
#pragma GCC unroll 8
  for (RawWord word = RAW_SUM; word < RAW_WORDS; word++) {
    uint64_t low = kept & RAW_MEASURE(word) ? raw->word[word].whole : 0;
    NUMBER(totals, word).whole.low = low;
    NUMBER(totals, word).whole.high = raw_is_twos_complement(word, is_signed) && low >> 63 ? -1 : 0;
  }
}

void nppstats_totals_to_raw(const NppStatsTotals *totals, NppStatsMeasure measure, RawTotals *raw) {
  raw->word[RAW_COUNT].whole = totals->count;
  for (RawWord word = RAW_SUM; word < RAW_WORDS; word++)
    raw->word[word].whole = measure & RAW_MEASURE(word) ? NUMBER(totals, word).whole.low : 0;
}

static inline void add_number(NppStatsNumber *pool, NppStatsNumber part, bool is_real) {
  if (is_real)
    pool->real += part.real;
  else
    *pool = from_wide(to_wide(*pool) + to_wide(part));
}

static inline void keep_extreme(NppStatsNumber *pool, NppStatsNumber part, bool is_real,
                                bool highest) {
  bool beyond =
      is_real ? isnan(part.real) || (highest ? part.real > pool->real : part.real < pool->real)
              : (to_wide(part) > to_wide(*pool)) == highest;
  if (beyond)
    *pool = part;
}

/* 2^64 samples, each adding less than 2^32, stay below 2^96. */
void nppstats_totals_add(NppStatsTotals *pool, const NppStatsTotals *part) {
  if (part->count == 0)
    return;
  if (pool->count == 0) {
    *pool = *part;
    return;
  }
  pool->count += part->count;
  add_number(&pool->sum, part->sum, pool->is_real);
  add_number(&pool->squares, part->squares, pool->is_real);
  add_number(&pool->diff_sum, part->diff_sum, pool->is_real);
  add_number(&pool->diff_squares, part->diff_squares, pool->is_real);
  keep_extreme(&pool->min, part->min, pool->is_real, false);
  keep_extreme(&pool->max, part->max, pool->is_real, true);
  keep_extreme(&pool->diff_max, part->diff_max, pool->is_real, true);
}

static double standard_deviation(const NppStatsTotals *totals) {
  if (totals->count == 0)
    return NAN;
  double count = (double)totals->count;
  double mean = real_total(totals, RAW_SUM) / count;
  double mean_square = real_total(totals, RAW_SQUARES) / count;
  if (!totals->is_real) {
    /* Taken about the integer nearest the mean, the subtraction below loses nothing. */
    Wide centre = (int64_t)rint(mean);
    Wide sum = to_wide(totals->sum);
    Wide rest = sum - centre * totals->count;
    mean = (double)rest / count;
    mean_square = (double)(to_wide(totals->squares) - centre * (sum + rest)) / count;
  }
  double variance = mean_square - mean * mean;
  return variance < 0 ? 0 : sqrt(variance);
}

unsigned nppstats_figure_needs(NppStatsFigure figure) {
  const Formula *formula = nppstats_formula(figure);
  return formula ? RAW_MEASURE(formula->word) : NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_SQUARES;
}

double nppstats_figure(const NppStatsTotals *totals, NppStatsFigure figure) {
  if (figure == NPPSTATS_STDDEV)
    return standard_deviation(totals);
  const Formula *formula = nppstats_formula(figure);
  g_return_val_if_fail(formula, NAN);
  return formula_apply(*formula, real_total(totals, formula->word), (double)totals->count);
}

bool nppstats_figure_whole(const NppStatsTotals *totals, NppStatsFigure figure, uint64_t *value) {
  const Formula *formula = nppstats_formula(figure);
  if (!formula || formula->mean || formula->root || (totals->is_real && figure != NPPSTATS_COUNT))
    return false;
  Wide total = whole_total(totals, formula->word);
  *value = (uint64_t)total;
  return total == *value;
}

int64_t nppstats_figure_scaled(const NppStatsTotals *totals, NppStatsFigure figure, int scale,
                               unsigned bits) {
  g_return_val_if_fail(bits == 32 || bits == 64, 0);
  const Formula *formula = nppstats_formula(figure);
  if (!formula || formula->mean || totals->is_real)
    return scale_real(nppstats_figure(totals, figure), scale, bits);
  return scale_whole(whole_total(totals, formula->word), formula->root, scale, bits);
}

static const uint64_t *cell_array(const NppStatsCells *cells, RawWord word) {
  const uint64_t *arrays[] = {cells->count, cells->sum,      cells->squares,      cells->min,
                              cells->max,   cells->diff_sum, cells->diff_squares, cells->diff_max};
  G_STATIC_ASSERT(G_N_ELEMENTS(arrays) == RAW_WORDS);
  return arrays[word];
}

NppStatsTotals nppstats_cell_totals(const NppStatsCells *cells, size_t cell) {
  NppStatsTotals totals = {0};
  g_return_val_if_fail(cells->count && cell < cells->n_cells, totals);
  totals.count = cells->count[cell];
#pragma GCC unroll 8
  for (RawWord word = RAW_SUM; word < RAW_WORDS; word++) {
    const uint64_t *array = cell_array(cells, word);
    NUMBER(&totals, word).whole.low = array ? array[cell] : 0;
  }
  return totals;
}

typedef uint64_t TwoWholes __attribute__((vector_size(16), aligned(8)));
typedef double TwoReals __attribute__((vector_size(16), aligned(8)));

/* SSE2 cannot convert 64 bits. Each half is exact as the mantissa of a power of two, so their sum
 * is rounded once, as a conversion is. */
static TwoReals to_reals(const uint64_t *totals) {
  TwoWholes wholes = *(const TwoWholes *)totals;
  TwoReals high = (TwoReals)(wholes >> 32 | UINT64_C(0x4530000000000000));
  TwoReals low = (TwoReals)((wholes & UINT32_MAX) | UINT64_C(0x4330000000000000));
  return (high - (0x1p84 + 0x1p52)) + low;
}

void nppstats_cell_figures(const NppStatsCells *cells, NppStatsFigure figure, double *figures) {
  g_return_if_fail(cells->count);
  const Formula *formula = nppstats_formula(figure);
  const uint64_t *array = formula ? cell_array(cells, formula->word) : NULL;
  const uint64_t *count = cells->count;
  size_t cell = 0, n_cells = cells->n_cells;
  for (Formula own = array ? *formula : (Formula){0}; array && cell + 2 <= n_cells; cell += 2) {
    TwoReals totals = to_reals(&array[cell]);
    totals = own.mean ? totals / to_reals(&count[cell]) : totals;
    *(TwoReals *)&figures[cell] = own.root ? (TwoReals){sqrt(totals[0]), sqrt(totals[1])} : totals;
  }
  for (; cell < n_cells; cell++) {
    NppStatsTotals totals = nppstats_cell_totals(cells, cell);
    figures[cell] = nppstats_figure(&totals, figure);
  }
}

double nppstats_psnr(const NppStatsTotals *totals, double peak) {
  return 10 * log10(peak * peak / nppstats_figure(totals, NPPSTATS_MSE));
}

enum {
  PSNR_PAIRS = 4 /* whose steps do not wait for each other */
};

/* An error is moved by whole octaves to within a factor of 1.51 of the peak's square. The series of
 * 2 artanh(s) = ln((1 + s) / (1 - s)) then has |s| < 0.21, and eleven terms reach the last bit. */
static void make_psnrs(const TwoReals *errors, double peak, TwoReals *psnrs) {
  const TwoReals square = {peak * peak, peak * peak};
  const uint64_t bias = UINT64_C(2048) << 52;
  TwoReals s[PSNR_PAIRS];
  TwoReals of_octaves[PSNR_PAIRS];
  TwoReals series[PSNR_PAIRS];
#pragma GCC unroll 4
  for (int i = 0; i < PSNR_PAIRS; i++) {
    TwoWholes bits = (TwoWholes)errors[i];
    TwoWholes octaves = ((TwoWholes)square + bias + (UINT64_C(1) << 51) - bits) >> 52;
    TwoReals near = (TwoReals)(bits + (octaves << 52) - bias);
    s[i] = (square - near) / (square + near);
    TwoReals exponent = (TwoReals)(octaves | UINT64_C(0x4330000000000000)) - (0x1p52 + 2048);
    /* Infinite for an error of 0, and NaN for NaN. */
    TwoWholes is_positive = errors[i] > 0;
    of_octaves[i] = (TwoReals)(((TwoWholes)(exponent * (10 * M_LN2 / M_LN10)) & is_positive) |
                               ((TwoWholes)(errors[i] + INFINITY) & ~is_positive));
    series[i] = (TwoReals){20 / M_LN10 / 21, 20 / M_LN10 / 21};
  }
#pragma GCC unroll 10
  for (int power = 19; power > 0; power -= 2) {
#pragma GCC unroll 4
    for (int i = 0; i < PSNR_PAIRS; i++)
      series[i] = series[i] * (s[i] * s[i]) + 20 / M_LN10 / power;
  }
#pragma GCC unroll 4
  for (int i = 0; i < PSNR_PAIRS; i++)
    psnrs[i] = of_octaves[i] + s[i] * series[i];
}

void nppstats_psnrs(const double *errors, size_t length, double peak, double *psnrs) {
  const size_t step = (size_t)2 * PSNR_PAIRS;
  for (; length >= step; length -= step, errors += step, psnrs += step)
    make_psnrs((const TwoReals *)errors, peak, (TwoReals *)psnrs);
  if (length == 0)
    return;
  TwoReals rest[PSNR_PAIRS] = {0};
  make_psnrs(memcpy(rest, errors, length * sizeof *errors), peak, rest);
  memcpy(psnrs, rest, length * sizeof *psnrs);
}
