/* What SSIM and MS-SSIM mean, on pictures whose answers are known on paper. */
#include "variants.h"

#include <math.h>

/* Even columns have one value and odd ones another. */
typedef struct {
  double even, odd;
} Stripes;

static uint16_t *draw(Stripes stripes, size_t width, size_t height) {
  uint16_t *samples = g_new(uint16_t, width * height);
  for (size_t i = 0; i < width * height; i++)
    samples[i] = (uint16_t)(i % width % 2 ? stripes.odd : stripes.even);
  return samples;
}

/* FFmpeg's constants are 1/64 and 63/64 of the paper's. */
static double ssim_of(Stripes a, Stripes b, unsigned depth) {
  double peak = (1 << depth) - 1;
  double for_means = 0.01 * 0.01 * peak * peak / 64;
  double for_variances = 0.03 * 0.03 * peak * peak * 63 / 64;
  double mean_a = (a.even + a.odd) / 2;
  double mean_b = (b.even + b.odd) / 2;
  double swing_a = a.even - mean_a;
  double swing_b = b.even - mean_b;
  return (2 * mean_a * mean_b + for_means) / (mean_a * mean_a + mean_b * mean_b + for_means) *
         (2 * swing_a * swing_b + for_variances) /
         (swing_a * swing_a + swing_b * swing_b + for_variances);
}

/* Of the whole image. */
static const NppStatsCells *measure(NppStatsJob *job, unsigned depth, NppStatsImage image,
                                    NppStatsMap map) {
  map.width = image.width;
  map.height = image.height;
  image.pixels.stride = image.reference.stride = (ptrdiff_t)(image.width * sizeof(uint16_t));
  image.channels = image.n_maps = 1;
  image.maps = &map;
  run_request(job, &(NppStatsRequest){NPPSTATS_U16, .images = &image, 1, .depth = depth});
  return nppstats_get_cells(job, 0, 0, 0);
}

/* Tall enough for any total of 32 bits to wrap. */
static void the_strongest_stripes_overflow_nothing(const Variant *variant) {
  enum {
    WIDTH = 72,
    HEIGHT = 1200
  };
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  for (unsigned depth = 8; depth <= 16; depth++) {
    const double peak = (1 << depth) - 1;
    const Stripes kinds[] = {{0, peak}, {peak, 0}, {peak, peak}, {0, 0}};
    for (size_t pair = 0; pair < 16; pair++) {
      g_autofree uint16_t *a = draw(kinds[pair / 4], WIDTH, HEIGHT);
      g_autofree uint16_t *b = draw(kinds[pair % 4], WIDTH, HEIGHT);
      const NppStatsCells *cells =
          measure(job, depth, (NppStatsImage){{a}, {b}, .width = WIDTH, .height = HEIGHT},
                  (NppStatsMap){NPPSTATS_MAP_SSIM, 1, 1});
      g_assert_cmpfloat_with_epsilon(nppstats_ssim(cells),
                                     ssim_of(kinds[pair / 4], kinds[pair % 4], depth), 1e-6);
    }
  }
}

static void a_window_is_in_the_cell_of_its_centre_unless_masked(const Variant *variant) {
  g_autofree uint16_t *samples = draw((Stripes){3, 9}, 27, 13);
  uint8_t mask[13][27];
  memset(mask, 1, sizeof mask);
  mask[0][4] = 0;
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  const NppStatsCells *cells =
      measure(job, 8, (NppStatsImage){{samples}, {samples}, {mask, 27}, 27, 13},
              (NppStatsMap){NPPSTATS_MAP_SSIM, 3, 2});
  /* Centres are at 4, 8 | 12, 16 | 20 across, and 4 | 8 down. The first two hold the mask's hole.
   */
  const uint64_t windows[] = {0, 2, 1, 2, 2, 1};
  g_assert_cmpmem(cells->windows, sizeof windows, windows, sizeof windows);
  double ssims[6];
  nppstats_cell_ssims(cells, ssims);
  g_assert_true(isnan(ssims[0]));
  g_assert_cmpfloat(ssims[5], ==, 1);
  g_assert_cmpfloat(nppstats_ssim(cells), ==, 1);
}

static void ms_ssim_is_one_for_equals_zero_for_opposites_and_nan_if_small(const Variant *variant) {
  g_autofree uint16_t *a = draw((Stripes){20, 220}, 178, 177);
  g_autofree uint16_t *b = draw((Stripes){220, 20}, 178, 177);
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  const NppStatsMap map = {NPPSTATS_MAP_MS_SSIM};
  const NppStatsCells *scales = measure(job, 8, (NppStatsImage){{a}, {a}, {0}, 178, 177}, map);
  /* The sides halve upwards, to 89, 45, 23 and 12. */
  const uint64_t windows[] = {28056, 6241, 1225, 169, 4};
  g_assert_cmpmem(scales->windows, scales->n_cells * sizeof *windows, windows, sizeof windows);
  g_assert_cmpfloat(nppstats_ms_ssim(scales), ==, 1);
  scales = measure(job, 8, (NppStatsImage){{a}, {b}, {0}, 178, 177}, map);
  g_assert_cmpfloat(nppstats_ms_ssim(scales), ==, 0);
  scales = measure(job, 8, (NppStatsImage){{a}, {a}, {0}, 178, 175}, map);
  g_assert_true(isnan(nppstats_ms_ssim(scales)));
}

static void ms_ssim_of_any_picture_with_itself_is_exactly_one(const Variant *variant) {
  const size_t side = 200;
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autofree uint16_t *a = g_new(uint16_t, side * side);
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  for (int spread = 1; spread <= 1024; spread *= 2) {
    int least = g_rand_int_range(random, 0, 1025 - spread);
    for (size_t i = 0; i < side * side; i++)
      a[i] = g_rand_int_range(random, least, least + spread);
    const NppStatsImage image = {{a}, {a}, {0}, side, side};
    g_assert_cmpfloat(
        nppstats_ms_ssim(measure(job, 10, image, (NppStatsMap){NPPSTATS_MAP_MS_SSIM})), ==, 1);
  }
}

static void each_of_a_thousand_images_has_its_own_scores(const Variant *variant) {
  enum {
    IMAGES = 1000,
    SIDE = 200,
    WITH_SCALES = 250, /* one in this many */
  };
  const Stripes stripes = {100, 140};
  g_autofree uint16_t *pixels = draw(stripes, SIDE, SIDE);
  g_autoptr(GPtrArray) references = g_ptr_array_new_with_free_func(g_free);
  g_autofree NppStatsImage *images = g_new(NppStatsImage, IMAGES);
  g_autofree NppStatsMap *maps = g_new(NppStatsMap, 2 * (size_t)IMAGES);
  for (size_t i = 0; i < IMAGES; i++) {
    bool has_scales = i % WITH_SCALES == 0;
    size_t width = has_scales ? SIDE : 8 + i % 91;
    size_t height = has_scales ? SIDE : 8 + i % 37;
    g_ptr_array_add(references, draw((Stripes){100, 140 + (double)i}, width, height));
    maps[2 * i] = (NppStatsMap){NPPSTATS_MAP_SSIM, 1 + i % 2, 1, .width = width, .height = height};
    maps[2 * i + 1] = (NppStatsMap){NPPSTATS_MAP_MS_SSIM, .width = width, .height = height};
    images[i] = (NppStatsImage){{pixels, SIDE * sizeof *pixels},
                                {references->pdata[i], (ptrdiff_t)(width * sizeof *pixels)},
                                .width = width,
                                .height = height,
                                .channels = 1,
                                .maps = &maps[2 * i],
                                .n_maps = 2};
  }
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  run_request(job,
              &(NppStatsRequest){NPPSTATS_U16, NPPSTATS_MEASURE_DIFF, images, IMAGES, .depth = 12});
  double before = 2;
  for (size_t i = 0; i < IMAGES; i++) {
    g_assert_cmpfloat_with_epsilon(nppstats_ssim(nppstats_get_cells(job, i, 0, 0)),
                                   ssim_of(stripes, (Stripes){100, 140 + (double)i}, 12), 1e-6);
    double ms_ssim = nppstats_ms_ssim(nppstats_get_cells(job, i, 1, 0));
    g_assert_true(i % WITH_SCALES ? isnan(ms_ssim) : ms_ssim < before);
    before = fmin(before, ms_ssim);
  }
}

static void a_missing_reference_is_refused(const Variant *variant) {
  static const uint8_t pixels[8][8];
  const NppStatsMap map = {NPPSTATS_MAP_SSIM, 1, 1, .width = 8, .height = 8};
  const NppStatsImage image = {{pixels, 8}, .width = 8, 8, 1, .maps = &map, .n_maps = 1};
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  g_autoptr(GError) error = NULL;
  nppstats_submit(job, &(NppStatsRequest){.images = &image, .n_images = 1}, &error);
  g_assert_error(error, NPPSTATS_ERROR, NPPSTATS_ERROR_NULL);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  add_for_fast_variants("the-strongest-stripes-overflow-nothing",
                        the_strongest_stripes_overflow_nothing);
  add_for_all_variants("a-window-is-in-the-cell-of-its-centre-unless-masked",
                       a_window_is_in_the_cell_of_its_centre_unless_masked);
  add_for_all_variants("ms-ssim-is-one-for-equals-zero-for-opposites-and-nan-if-small",
                       ms_ssim_is_one_for_equals_zero_for_opposites_and_nan_if_small);
  add_for_all_variants("ms-ssim-of-any-picture-with-itself-is-exactly-one",
                       ms_ssim_of_any_picture_with_itself_is_exactly_one);
  add_for_all_variants("each-of-a-thousand-images-has-its-own-scores",
                       each_of_a_thousand_images_has_its_own_scores);
  add_for_all_variants("a-missing-reference-is-refused", a_missing_reference_is_refused);
  return g_test_run();
}
