/* From totals to figures, with values worked out by hand. */
#include <math.h>
#include <nppstats/nppstats.h>

#include "cpu/dispatch.h"

#define WHOLE(value) ((NppStatsNumber){.whole = {(uint64_t)(value), (value) < 0 ? -1 : 0}})

/* The samples 2, 4, 4, 4, 5, 5, 7, 9, which differ from their reference by 3 and 4 in two places.
 */
static NppStatsTotals eight_samples(void) {
  return (NppStatsTotals){8,        false,    WHOLE(40), WHOLE(232), WHOLE(2),
                          WHOLE(9), WHOLE(7), WHOLE(25), WHOLE(4)};
}

static void each_figure_follows_its_definition(void) {
  const double expected[] = {
      [NPPSTATS_COUNT] = 8,
      [NPPSTATS_SUM] = 40,
      [NPPSTATS_MEAN] = 5,
      [NPPSTATS_L2] = sqrt(232),
      [NPPSTATS_RMS] = sqrt(29),
      [NPPSTATS_STDDEV] = 2,
      [NPPSTATS_MIN] = 2,
      [NPPSTATS_MAX] = 9,
      [NPPSTATS_DIFF_L1] = 7,
      [NPPSTATS_DIFF_L2] = 5,
      [NPPSTATS_DIFF_L2_SQUARED] = 25,
      [NPPSTATS_DIFF_INF] = 4,
      [NPPSTATS_MAE] = 0.875,
      [NPPSTATS_MSE] = 3.125,
  };
  NppStatsTotals totals = eight_samples();
  for (NppStatsFigure figure = 0; figure < G_N_ELEMENTS(expected); figure++)
    g_assert_cmpfloat(nppstats_figure(&totals, figure), ==, expected[figure]);
  g_assert_cmpfloat_with_epsilon(nppstats_psnr(&totals, 255), 43.18230, 1e-5);
}

static void many_psnrs_follow_the_definition(void) {
  enum {
    LENGTH = 10007
  };
  static double errors[LENGTH];
  static double psnrs[LENGTH];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int depth = 8; depth <= 16; depth++) {
    const double peak = (1 << depth) - 1;
    for (size_t i = 0; i < LENGTH; i++)
      errors[i] = peak * peak * exp2(g_rand_double_range(random, -66, 0));
    errors[0] = 0;
    errors[1] = NAN;
    errors[2] = peak * peak;
    nppstats_psnrs(errors, LENGTH, peak, psnrs);
    g_assert_true(psnrs[0] == INFINITY && isnan(psnrs[1]) && psnrs[2] == 0);
    for (size_t i = 3; i < LENGTH; i++)
      g_assert_cmpfloat_with_epsilon(psnrs[i], 10 * log10l((long double)peak * peak / errors[i]),
                                     1e-13);
  }
}

static void every_instruction_set_gives_the_same_figures(void) {
  enum {
    LENGTH = 203
  };
  uint64_t totals[LENGTH];
  uint64_t counts[LENGTH];
  double errors[LENGTH];
  double psnrs[LENGTH];
  double got[LENGTH];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (size_t i = 0; i < LENGTH; i++) {
    totals[i] = ((uint64_t)g_rand_int(random) << 32 | g_rand_int(random)) >> i % 64;
    counts[i] = (g_rand_int(random) >> i % 32) + UINT64_C(1);
    errors[i] = (double)totals[i] / (double)counts[i];
  }
  nppstats_psnrs(errors, LENGTH, 255, psnrs);
  static const char *const names[] = {"portable", "avx2", "avx512"};
  for (size_t set = 0; set < G_N_ELEMENTS(names); set++) {
    const Kernels *kernels = NULL;
    if (!nppstats_choose_kernels(names[set], &kernels, NULL))
      continue;
    kernels->apply_formula((Formula){.mean = true}, totals, counts, LENGTH, got);
    g_assert_cmpmem(got, sizeof got, errors, sizeof errors);
    kernels->make_psnrs(errors, LENGTH, 255, got);
    g_assert_cmpmem(got, sizeof got, psnrs, sizeof psnrs);
    kernels->apply_formula((Formula){.root = true}, totals, counts, LENGTH, got);
    for (size_t i = 0; i < LENGTH; i++)
      g_assert_cmpfloat(got[i], ==, sqrt((double)totals[i]));
  }
}

static void no_samples_have_no_mean(void) {
  const NppStatsTotals nothing = {0};
  g_assert_true(isnan(nppstats_figure(&nothing, NPPSTATS_MEAN)));
  g_assert_true(isnan(nppstats_figure(&nothing, NPPSTATS_STDDEV)));
  g_assert_cmpfloat(nppstats_figure(&nothing, NPPSTATS_L2), ==, 0);
  NppStatsTotals pool = eight_samples();
  nppstats_totals_add(&pool, &nothing);
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_MIN), ==, 2);
}

static void pooling_outgrows_64_bits(void) {
  /* 2^54 samples are a year of 4K at 60 frames a second. Half are 65535, and half 65533. */
  NppStatsTotals pool = {
      2, false, WHOLE(131068), WHOLE(INT64_C(8589410314)), WHOLE(65533), WHOLE(65535)};
  for (int doubling = 0; doubling < 53; doubling++) {
    const NppStatsTotals same = pool;
    nppstats_totals_add(&pool, &same);
  }
  uint64_t whole = 0;
  g_assert_true(nppstats_figure_whole(&pool, NPPSTATS_COUNT, &whole));
  g_assert_cmpuint(whole, ==, UINT64_C(1) << 54);
  g_assert_false(nppstats_figure_whole(&pool, NPPSTATS_SUM, &whole));
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_SUM), ==, ldexp(65534, 54));
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_MEAN), ==, 65534);
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_STDDEV), ==, 1);
}

static void pooling_keeps_negative_extremes_and_nan(void) {
  NppStatsTotals pool = {1, false, WHOLE(-3), .min = WHOLE(-3), WHOLE(-3)};
  nppstats_totals_add(&pool, &(NppStatsTotals){1, false, WHOLE(-7), .min = WHOLE(-7), WHOLE(-7)});
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_SUM), ==, -10);
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_MIN), ==, -7);
  g_assert_cmpfloat(nppstats_figure(&pool, NPPSTATS_MAX), ==, -3);

  const NppStatsTotals one = {1, true, .max.real = 1};
  NppStatsTotals reals = one;
  nppstats_totals_add(&reals, &(NppStatsTotals){1, true, .max.real = NAN});
  nppstats_totals_add(&reals, &one);
  g_assert_true(isnan(nppstats_figure(&reals, NPPSTATS_MAX)));
}

static void scaling_rounds_once_half_to_even_and_saturates(void) {
  static const struct {
    int64_t total;
    NppStatsFigure figure;
    int scale;
    unsigned bits;
    int64_t expected;
  } cases[] = {
      {5, NPPSTATS_SUM, 1, 32, 2},
      {7, NPPSTATS_SUM, 1, 32, 4},
      {-5, NPPSTATS_SUM, 1, 32, -2},
      {3, NPPSTATS_SUM, -4, 32, 48},
      {1, NPPSTATS_SUM, -31, 32, INT32_MAX},
      {-1, NPPSTATS_SUM, -31, 32, INT32_MIN},
      {1, NPPSTATS_SUM, INT_MIN, 64, INT64_MAX},
      {INT64_MAX, NPPSTATS_SUM, INT_MAX, 64, 0},
      {(INT64_C(1) << 62) + 1, NPPSTATS_SUM, 0, 64, (INT64_C(1) << 62) + 1},
      {25, NPPSTATS_L2, 1, 32, 2}, /* 2.5 */
      {26, NPPSTATS_L2, 1, 32, 3}, /* 2.55, which rounding twice takes to 2 */
      {2, NPPSTATS_L2, -10, 32, 1448},
      {2, NPPSTATS_L2, -62, 64, INT64_C(6521908912666391106)},
      {4, NPPSTATS_L2, -62, 64, INT64_MAX},
      /* Either side of (2^30 + 1/2)^2, which a double cannot tell apart. */
      {(INT64_C(1) << 60) + (1 << 30), NPPSTATS_L2, 0, 32, 1 << 30},
      {(INT64_C(1) << 60) + (1 << 30) + 1, NPPSTATS_L2, 0, 32, (1 << 30) + 1},
      {5, NPPSTATS_MEAN, 0, 32, 2},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    const NppStatsTotals totals = {2, false, WHOLE(cases[i].total), WHOLE(cases[i].total)};
    g_assert_cmpint(nppstats_figure_scaled(&totals, cases[i].figure, cases[i].scale, cases[i].bits),
                    ==, cases[i].expected);
  }
}

static void even_levels_span_the_whole_of_int32(void) {
  int32_t levels[3];
  nppstats_even_levels(2, INT32_MIN, INT32_MAX, levels);
  g_assert_cmpmem(levels, sizeof levels, ((int32_t[]){INT32_MIN, 0, INT32_MAX}), sizeof levels);
}

static void a_percentile_is_the_lowest_bin_that_reaches_its_share(void) {
  const uint32_t counts[] = {0, 1, 0, 4, 4, 1, 0};
  uint64_t below[G_N_ELEMENTS(counts) + 1];
  nppstats_cumulate(counts, G_N_ELEMENTS(counts), below);
  const unsigned cases[][2] = {{0, 1}, {10, 1}, {11, 3}, {50, 3}, {51, 4}, {90, 4}, {100, 5}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpuint(nppstats_percentile(below, G_N_ELEMENTS(counts), cases[i][0]), ==,
                     cases[i][1]);
  g_assert_cmpuint(nppstats_count_between(below, G_N_ELEMENTS(counts), -5, 4), ==, 5);
  g_assert_cmpuint(nppstats_count_between(below, G_N_ELEMENTS(counts), 4, 100), ==, 5);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add_func("/figures/" #test, test)
  ADD(each_figure_follows_its_definition);
  ADD(no_samples_have_no_mean);
  ADD(many_psnrs_follow_the_definition);
  ADD(every_instruction_set_gives_the_same_figures);
  ADD(pooling_outgrows_64_bits);
  ADD(pooling_keeps_negative_extremes_and_nan);
  ADD(scaling_rounds_once_half_to_even_and_saturates);
  ADD(even_levels_span_the_whole_of_int32);
  ADD(a_percentile_is_the_lowest_bin_that_reaches_its_share);
  return g_test_run();
}
