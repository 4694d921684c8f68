/* Answers that can be worked out on paper. These pin the reference, and so all the other kernels.
 */
#include "variants.h"

#include <math.h>

#define ROW(type, ...)                                                                             \
  {                                                                                                \
    .data = (const type[]) {                                                                       \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

#define assert_figure(job, channel, figure, want)                                                  \
  g_assert_cmpfloat(figure_of(job, channel, figure), ==, want)

#define assert_bins(job, ...)                                                                      \
  g_assert_cmpmem(nppstats_get_bins(job, 0, 0, 0), sizeof((uint32_t[]){__VA_ARGS__}),              \
                  ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

enum {
  TOTALS = NPPSTATS_MEASURE_VALUES | NPPSTATS_MEASURE_DIFF
};

static double figure_of(const NppStatsJob *job, unsigned channel, NppStatsFigure figure) {
  return nppstats_figure(nppstats_get_totals(job, 0, 0, channel), figure);
}

/* The image has one row and one channel unless it says otherwise. */
static NppStatsJob *measure(const Variant *variant, NppStatsRequest request, NppStatsImage image) {
  NppStatsJob *job = nppstats_job_new(variant->engine);
  image.height = MAX(image.height, 1);
  image.channels = MAX(image.channels, 1);
  request.images = &image;
  request.n_images = 1;
  run_request(job, &request);
  return job;
}

static void padding_and_masked_pixels_are_left_out(const Variant *variant) {
  static const uint8_t rows[] = {1, 10, 2, 20, 255, 3, 30, 200, 200};
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){NPPSTATS_U8, TOTALS},
              (NppStatsImage){.pixels = {rows + 5, -5},
                              .reference = {(const uint8_t[]){7, 30, 0, 0, 1, 9, 0, 25}, 4},
                              .mask = {(const uint8_t[]){1, 0, 128, 255}, 2},
                              .width = 2,
                              .height = 2,
                              .channels = 2});
  assert_figure(job, 0, NPPSTATS_COUNT, 3);
  assert_figure(job, 0, NPPSTATS_SUM, 3 + 1 + 2);
  assert_figure(job, 0, NPPSTATS_L2, sqrt(9 + 1 + 4));
  assert_figure(job, 0, NPPSTATS_DIFF_L1, 4 + 0 + 2);
  assert_figure(job, 1, NPPSTATS_MIN, 10);
  assert_figure(job, 1, NPPSTATS_MAX, 30);
  assert_figure(job, 1, NPPSTATS_DIFF_L2_SQUARED, 0 + 1 + 25);
  assert_figure(job, 1, NPPSTATS_DIFF_INF, 5);
}

static void words_are_swapped_then_shifted_then_cut(const Variant *variant) {
  g_autoptr(NppStatsJob) job = measure(
      variant, (NppStatsRequest){NPPSTATS_U16, TOTALS, .depth = 8, .shift = 4, .swap_bytes = true},
      (NppStatsImage){ROW(uint16_t, 0x3412, 0xcdab), ROW(uint16_t, 0x0ff0, 0xf00f), .width = 2});
  assert_figure(job, 0, NPPSTATS_SUM, 0x23 + 0xbc);
  assert_figure(job, 0, NPPSTATS_DIFF_L1, 0x23 + (0xff - 0xbc));
}

static void differences_of_32_bit_integers_do_not_wrap(const Variant *variant) {
  NppStatsMeasure wanted =
      NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_RANGE | NPPSTATS_MEASURE_DIFF_SUM;
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){NPPSTATS_S32, wanted},
              (NppStatsImage){ROW(int32_t, INT32_MIN, INT32_MAX),
                              ROW(int32_t, INT32_MAX, INT32_MIN), .width = 2});
  assert_figure(job, 0, NPPSTATS_SUM, -1);
  assert_figure(job, 0, NPPSTATS_MIN, INT32_MIN);
  assert_figure(job, 0, NPPSTATS_DIFF_L1, 2.0 * UINT32_MAX);
}

static void the_first_even_bins_are_the_wider_ones(const Variant *variant) {
  uint8_t ramp[256];
  for (unsigned i = 0; i < sizeof ramp; i++)
    ramp[i] = i;
  g_autoptr(NppStatsJob) job = measure(
      variant, (NppStatsRequest){NPPSTATS_S8, NPPSTATS_MEASURE_BINS, .bins = {{10, -128, 128}}},
      (NppStatsImage){{ramp}, .width = sizeof ramp});
  assert_bins(job, 26, 26, 26, 26, 26, 26, 25, 25, 25, 25);
}

static void a_bin_holds_its_lower_level_but_not_its_upper(const Variant *variant) {
  NppStatsBins bins = {.count = 3, .levels = ROW(float, -INFINITY, 1, 1, 2)};
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){NPPSTATS_F32, NPPSTATS_MEASURE_BINS, .bins = {bins}},
              (NppStatsImage){ROW(float, -INFINITY, 0, 1, 1.5F, 1.75F, 2, NAN), .width = 7});
  assert_bins(job, 2, 0, 3);
}

static void nan_spreads_unless_it_is_masked(const Variant *variant) {
  g_autoptr(NppStatsJob) job = measure(
      variant, (NppStatsRequest){NPPSTATS_F32, TOTALS},
      (NppStatsImage){ROW(float, 1, 1, NAN, 2, 3, NAN, 4, 4), ROW(float, 0, 0, 0, 0, 0, 0, 0, 0),
                      ROW(uint8_t, 1, 1, 0, 1), .width = 4, .channels = 2});
  for (NppStatsFigure figure = NPPSTATS_SUM; figure <= NPPSTATS_MSE; figure++)
    g_assert_true(isnan(figure_of(job, 0, figure)));
  assert_figure(job, 1, NPPSTATS_SUM, 7);
  assert_figure(job, 1, NPPSTATS_MIN, 1);
  assert_figure(job, 1, NPPSTATS_DIFF_INF, 4);
}

static void a_complex_distance_outlives_its_square(const Variant *variant) {
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){NPPSTATS_F64_COMPLEX, NPPSTATS_MEASURE_DIFF},
              (NppStatsImage){ROW(double, 4, -2, 3e200, 4e200, 3e-200, 4e-200),
                              ROW(double, 1, 2, 0, 0, 0, 0), .width = 1, .channels = 3});
  assert_figure(job, 0, NPPSTATS_DIFF_L1, 5);
  assert_figure(job, 0, NPPSTATS_DIFF_L2_SQUARED, 25);
  g_assert_cmpfloat_with_epsilon(figure_of(job, 1, NPPSTATS_DIFF_INF), 5e200, 1e186);
  g_assert_cmpfloat_with_epsilon(figure_of(job, 2, NPPSTATS_DIFF_L1), 5e-200, 1e-214);
}

/* Equal terms all round the same way, which is the worst case for a running sum. */
static void two_million_tenths_add_up_to_twelve_digits(const Variant *variant) {
  const size_t count = 1 << 21;
  g_autofree double *tenths = g_new(double, count);
  for (size_t i = 0; i < count; i++)
    tenths[i] = 0.1;
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){NPPSTATS_F64, NPPSTATS_MEASURE_VALUES},
              (NppStatsImage){{tenths}, .width = count});
  g_assert_cmpfloat_with_epsilon(figure_of(job, 0, NPPSTATS_MEAN), 0.1, 1e-13);
  g_assert_cmpfloat_with_epsilon(figure_of(job, 0, NPPSTATS_RMS), 0.1, 1e-13);
}

static void check_white_8k(const Variant *variant, NppStatsType type, size_t size) {
  const uint64_t width = 7680;
  const uint64_t height = 4320;
  const uint64_t white = (1 << 8 * size) - 1;
  g_autofree void *pixels = memset(g_malloc(width * height * size), 0xff, width * height * size);
  g_autofree void *black = g_malloc0(width * height * size);
  ptrdiff_t stride = (ptrdiff_t)(width * size);
  g_autoptr(NppStatsJob) job =
      measure(variant, (NppStatsRequest){type, NPPSTATS_MEASURE_ALL},
              (NppStatsImage){{pixels, stride}, {black, stride}, .width = width, .height = height});
  const NppStatsTotals *totals = nppstats_get_totals(job, 0, 0, 0);
  g_assert_cmpuint(totals->sum.whole.low, ==, width * height * white);
  g_assert_cmpuint(totals->squares.whole.low, ==, width * height * white * white);
  g_assert_cmpuint(totals->diff_sum.whole.low, ==, width * height * white);
  g_assert_cmpuint(totals->diff_squares.whole.low, ==, width * height * white * white);
  g_assert_cmpuint(nppstats_get_bins(job, 0, 0, 0)[white], ==, width * height);
}

static void white_8k_overflows_nothing(const Variant *variant) {
  check_white_8k(variant, NPPSTATS_U8, 1);
  check_white_8k(variant, NPPSTATS_U16, 2);
}

static void the_cpu_refuses_device_memory(void) {
  g_autoptr(NppStatsEngine) engine =
      nppstats_engine_new(&(NppStatsOptions){NPPSTATS_BACKEND_CPU}, NULL);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  NppStatsImage image = {ROW(uint8_t, 1), .mask = {"", 1, NPPSTATS_MEMORY_DEVICE}, 1, 1, 1};
  g_autoptr(GError) error = NULL;
  g_assert_false(nppstats_submit(job, &(NppStatsRequest){.images = &image, .n_images = 1}, &error));
  g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_UNSUPPORTED);
  g_assert_nonnull(strstr(error->message, "device memory for the mask"));
  g_assert_null(nppstats_alloc(engine, NPPSTATS_MEMORY_DEVICE, 1, NULL));
}

static void kernels_are_named_by_the_option_or_else_the_environment(void) {
  NppStatsOptions options = {NPPSTATS_BACKEND_CPU};
  g_autoptr(GError) error = NULL;
  g_setenv("NPPSTATS_CPU_KERNELS", "sse9", TRUE);
  g_assert_null(nppstats_engine_new(&options, &error));
  g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_UNSUPPORTED);
  g_assert_nonnull(strstr(error->message, "NPPSTATS_CPU_KERNELS is \"sse9\""));

  options.cpu_kernels = " Portable\n";
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&options, NULL);
  g_assert_nonnull(engine);
  g_unsetenv("NPPSTATS_CPU_KERNELS");
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  add_for_all_variants("padding-and-masked-pixels-are-left-out",
                       padding_and_masked_pixels_are_left_out);
  add_for_all_variants("words-are-swapped-then-shifted-then-cut",
                       words_are_swapped_then_shifted_then_cut);
  add_for_all_variants("differences-of-32-bit-integers-do-not-wrap",
                       differences_of_32_bit_integers_do_not_wrap);
  add_for_all_variants("the-first-even-bins-are-the-wider-ones",
                       the_first_even_bins_are_the_wider_ones);
  add_for_all_variants("a-bin-holds-its-lower-level-but-not-its-upper",
                       a_bin_holds_its_lower_level_but_not_its_upper);
  add_for_all_variants("nan-spreads-unless-it-is-masked", nan_spreads_unless_it_is_masked);
  add_for_all_variants("a-complex-distance-outlives-its-square",
                       a_complex_distance_outlives_its_square);
  add_for_all_variants("two-million-tenths-add-up-to-twelve-digits",
                       two_million_tenths_add_up_to_twelve_digits);
  add_for_fast_variants("white-8k-overflows-nothing", white_8k_overflows_nothing);
  g_test_add_func("/cpu/the-cpu-refuses-device-memory", the_cpu_refuses_device_memory);
  g_test_add_func("/cpu/kernels-are-named-by-the-option-or-else-the-environment",
                  kernels_are_named_by_the_option_or_else_the_environment);
  return g_test_run();
}
