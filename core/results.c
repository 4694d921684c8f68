/* Totals in 128 bits, and the figures made from them. */
#include "core/results.h"

#include "cpu/dispatch.h"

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

void nppstats_cell_figures(const NppStatsCells *cells, NppStatsFigure figure, double *figures) {
  g_return_if_fail(cells->count);
  const Formula *formula = nppstats_formula(figure);
  const uint64_t *array = formula ? cell_array(cells, formula->word) : NULL;
  if (array)
    nppstats_fastest_kernels()->apply_formula(*formula, array, cells->count, cells->n_cells,
                                              figures);
  for (size_t cell = 0; !array && cell < cells->n_cells; cell++) {
    NppStatsTotals totals = nppstats_cell_totals(cells, cell);
    figures[cell] = nppstats_figure(&totals, figure);
  }
}

double nppstats_psnr(const NppStatsTotals *totals, double peak) {
  return 10 * log10(peak * peak / nppstats_figure(totals, NPPSTATS_MSE));
}

void nppstats_psnrs(const double *errors, size_t length, double peak, double *psnrs) {
  nppstats_fastest_kernels()->make_psnrs(errors, length, peak, psnrs);
}
