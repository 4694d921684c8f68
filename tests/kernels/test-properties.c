/* Every set of kernels against the reference, on random requests.
 *
 * NPPSTATS_TEST_SCALE multiplies the number of cases: 0.1 suits an emulator or compute-sanitizer.
 * NPPSTATS_TEST_SEED is the first case's seed, to repeat a failure or to try other cases. */
#include "case.h"
#include "variants.h"

#include <math.h>

#define MOST_FAILURES 8
#define TOLERANCE 1e-12

/* A case in one engine's memory. */
typedef struct {
  NppStatsEngine *engine;
  bool is_cuda;
  GArray *blocks; /* of NppStatsRows, to free */
  NppStatsRequest request;
  NppStatsImage images[CASE_MAX_IMAGES];
} Placed;

static NppStatsRows place_plane(Placed *placed, const Plane *plane) {
  if (!plane->block)
    return (NppStatsRows){0};
  NppStatsMemory memory = placed->is_cuda ? plane->memory : NPPSTATS_MEMORY_HOST;
  const uint8_t *block = place_bytes(placed->engine, memory, plane->block, plane->size);
  g_array_append_vals(placed->blocks, &(NppStatsRows){.data = block, .memory = memory}, 1);
  return (NppStatsRows){block + plane->first, plane->stride, memory};
}

static void place(Placed *placed, const Case *test, NppStatsEngine *engine, bool is_cuda) {
  *placed =
      (Placed){engine, is_cuda, g_array_new(FALSE, FALSE, sizeof(NppStatsRows)), test->request};
  placed->request.images = placed->images;
  for (unsigned c = 0; c < NPPSTATS_MAX_CHANNELS; c++)
    placed->request.bins[c].levels = place_plane(placed, &test->levels[c]);
  for (size_t i = 0; i < test->request.n_images; i++) {
    NppStatsImage *image = &placed->images[i];
    *image = test->images[i].shape;
    image->pixels = place_plane(placed, &test->images[i].pixels);
    image->reference = place_plane(placed, &test->images[i].reference);
    image->mask = place_plane(placed, &test->images[i].mask);

    size_t size = image->copy_stride * image->height;
    g_autofree uint8_t *blank = g_malloc0(size);
    Plane copy = {.block = blank, .size = size, .memory = NPPSTATS_MEMORY_DEVICE};
    image->copy = (void *)place_plane(placed, &copy).data;
  }
}

static void placed_clear(Placed *placed) {
  for (size_t i = 0; i < placed->blocks->len; i++) {
    const NppStatsRows *block = &g_array_index(placed->blocks, NppStatsRows, i);
    nppstats_free(placed->engine, block->memory, (void *)block->data);
  }
  g_array_unref(placed->blocks);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Placed, placed_clear)

/* The functions that look for a fault return its description, or NULL. */

static char *number_fault(const char *name, bool is_real, NppStatsNumber got, NppStatsNumber want,
                          double slack) {
  if (!is_real) {
    if (got.whole.low == want.whole.low && got.whole.high == want.whole.high)
      return NULL;
    return g_strdup_printf("%s is %" G_GINT64_FORMAT ":%" G_GUINT64_FORMAT ", not %" G_GINT64_FORMAT
                           ":%" G_GUINT64_FORMAT,
                           name, got.whole.high, got.whole.low, want.whole.high, want.whole.low);
  }
  if (got.real == want.real || (isnan(got.real) && isnan(want.real)) ||
      (isfinite(want.real) && fabs(got.real - want.real) <= slack))
    return NULL;
  return g_strdup_printf("%s is %.17g, not %.17g", name, got.real, want.real);
}

static char *totals_fault(const Case *test, const NppStatsTotals *got, const NppStatsTotals *want,
                          double tolerance) {
  if (got->count != want->count)
    return g_strdup_printf("count is %" G_GUINT64_FORMAT ", not %" G_GUINT64_FORMAT, got->count,
                           want->count);
  bool is_complex = test->request.type >= NPPSTATS_S16_COMPLEX;
  const struct {
    const char *name;
    NppStatsNumber got, want;
    double scale; /* of the rounding errors */
  } numbers[] = {
      {"sum", got->sum, want->sum, test->peak * (double)want->count},
      {"squares", got->squares, want->squares, want->squares.real},
      {"min", got->min, want->min, 0},
      {"max", got->max, want->max, 0},
      {"diff_sum", got->diff_sum, want->diff_sum, want->diff_sum.real},
      {"diff_squares", got->diff_squares, want->diff_squares, want->diff_squares.real},
      {"diff_max", got->diff_max, want->diff_max, is_complex ? want->diff_max.real / 1000 : 0},
  };
  char *fault = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(numbers) && !fault; i++)
    fault = number_fault(numbers[i].name, want->is_real, numbers[i].got, numbers[i].want,
                         tolerance * numbers[i].scale);
  return fault;
}

static char *bins_fault(const NppStatsRequest *request, unsigned channel, const uint32_t *got,
                        const uint32_t *want) {
  if (!got || !want)
    return got == want ? NULL : g_strdup("only one side has bins");
  unsigned bits = request->type == NPPSTATS_U8 || request->type == NPPSTATS_S8 ? 8 : 16;
  size_t count = request->bins[channel].count;
  if (count == 0)
    count = 1 << (request->depth ? request->depth : bits);
  if (memcmp(got, want, count * sizeof *got) == 0)
    return NULL;
  size_t k = 0;
  while (got[k] == want[k])
    k++;
  return g_strdup_printf("bin %zu of %zu is %u, not %u", k, count, got[k], want[k]);
}

static char *column_fault(const NppStatsRequest *request, const NppStatsJob *job, size_t image,
                          size_t area, unsigned channel) {
  NppStatsCells columns = nppstats_get_area_totals(job, image, channel);
  if (request->type != NPPSTATS_U8 && request->type != NPPSTATS_U16)
    return columns.n_cells ? g_strdup("other types have no arrays of totals") : NULL;
  NppStatsTotals listed = nppstats_cell_totals(&columns, area);
  const NppStatsTotals *own = nppstats_get_totals(job, image, area, channel);
  for (NppStatsFigure figure = NPPSTATS_COUNT; figure <= NPPSTATS_MSE; figure++) {
    if (own->count ? nppstats_figure(&listed, figure) != nppstats_figure(own, figure)
                   : listed.count || listed.sum.whole.low || listed.min.whole.low)
      return g_strdup_printf("figure %d differs in the arrays of totals", figure);
  }
  return NULL;
}

static char *results_fault(const Case *test, const NppStatsJob *got, const NppStatsJob *want,
                           double tolerance, const char *against) {
  for (size_t i = 0; i < test->request.n_images; i++) {
    const NppStatsImage *image = &test->images[i].shape;
    for (size_t a = 0; a < MAX(image->n_areas, 1); a++) {
      for (unsigned c = 0; c < image->channels; c++) {
        g_autofree char *fault = totals_fault(test, nppstats_get_totals(got, i, a, c),
                                              nppstats_get_totals(want, i, a, c), tolerance);
        if (!fault)
          fault = bins_fault(&test->request, c, nppstats_get_bins(got, i, a, c),
                             nppstats_get_bins(want, i, a, c));
        if (!fault && (a < 4 || a + 1 == image->n_areas))
          fault = column_fault(&test->request, got, i, a, c);
        if (!fault)
          continue;
        NppStatsArea area =
            image->n_areas ? image->areas[a] : (NppStatsArea){0, 0, image->width, image->height};
        return g_strdup_printf("image %zu, area %zu (%zux%zu at %zu,%zu), channel %u: %s as in %s",
                               i, a, area.width, area.height, area.x, area.y, c, fault, against);
      }
    }
  }
  return NULL;
}

/* A scale's variances are differences of floats. Where one rounds to just above or below 0, its
 * window's structure jumps by up to 0.01, either way. */
static double scale_slack(double windows) {
  return (1e-4 * windows + 0.02 * sqrt(windows)) * NPPSTATS_SCORE_ONE;
}

static char *cells_fault(const NppStatsCells *got, const NppStatsCells *want) {
#define ARRAY(name)                                                                                \
  { #name, got->name, want->name }
#define SCORES(name)                                                                               \
  { #name, got->name, want->name, true }
  const struct {
    const char *name;
    const uint64_t *got, *want;
    bool is_rounded;
  } arrays[] = {
      ARRAY(count),
      ARRAY(sum),
      ARRAY(squares),
      ARRAY(min),
      ARRAY(max),
      ARRAY(diff_sum),
      ARRAY(diff_squares),
      ARRAY(diff_max),
      ARRAY(x_steps.count),
      ARRAY(x_steps.sum),
      ARRAY(x_steps.squares),
      ARRAY(y_steps.count),
      ARRAY(y_steps.sum),
      ARRAY(y_steps.squares),
      ARRAY(windows),
      ARRAY(ssim),
      SCORES(luminance),
      SCORES(contrast),
      SCORES(structure),
  };
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) {
    if (!arrays[i].got != !arrays[i].want)
      return g_strdup_printf("only one side has %s", arrays[i].name);
    for (size_t cell = 0; arrays[i].got && cell < want->n_cells; cell++) {
      double slack = arrays[i].is_rounded ? scale_slack((double)want->windows[cell]) : 0;
      if (fabs((double)(int64_t)(arrays[i].got[cell] - arrays[i].want[cell])) > slack)
        return g_strdup_printf("%s of cell %zu is %" G_GUINT64_FORMAT ", not %" G_GUINT64_FORMAT,
                               arrays[i].name, cell, arrays[i].got[cell], arrays[i].want[cell]);
    }
  }
  return NULL;
}

static char *maps_fault(const Case *test, const NppStatsJob *got, const NppStatsJob *want) {
  for (size_t i = 0; i < test->request.n_images; i++) {
    const NppStatsImage *image = &test->images[i].shape;
    for (size_t m = 0; m < image->n_maps; m++) {
      for (unsigned c = 0; c < image->channels; c++) {
        g_autofree char *fault =
            cells_fault(nppstats_get_cells(got, i, m, c), nppstats_get_cells(want, i, m, c));
        if (fault)
          return g_strdup_printf("image %zu, map %zu, channel %u: %s", i, m, c, fault);
      }
    }
  }
  return NULL;
}

static char *copy_fault(const Case *test, const Placed *placed) {
  for (size_t i = 0; i < test->request.n_images; i++) {
    const NppStatsImage *image = &placed->images[i];
    const Plane *pixels = &test->images[i].pixels;
    if (!image->copy)
      continue;
    size_t size = image->copy_stride * image->height;
    g_autofree uint8_t *copy = g_malloc(size);
    g_assert_true(nppstats_copy(placed->engine, copy, image->copy, size, NULL));
    for (size_t y = 0; y < image->height; y++) {
      const uint8_t *row = pixels->block + pixels->first + (ptrdiff_t)y * pixels->stride;
      if (memcmp(copy + y * image->copy_stride, row, case_row_bytes(test, image)) != 0)
        return g_strdup_printf("image %zu: row %zu of the copy differs", i, y);
    }
  }
  return NULL;
}

/* The jobs last through all the cases, so that what one leaves behind shows in the next. */
typedef struct {
  const Variant *variant;
  NppStatsEngine *reference;
  NppStatsJob *expected, *first, *second;
} Bench;

/* From structures that are gone while it runs. */
static gboolean submit_in_background(NppStatsJob *job, NppStatsRequest request, GError **error) {
  g_autofree NppStatsImage *images = g_memdup2(request.images, request.n_images * sizeof *images);
  request.images = images;
  request.in_background = true;
  return nppstats_submit(job, &request, error);
}

static char *case_fault(const Bench *bench, const Case *test, GError **error) {
  g_auto(Placed) on_host;
  place(&on_host, test, bench->reference, false);
  run_request(bench->expected, &on_host.request);

  g_auto(Placed) placed;
  place(&placed, test, bench->variant->engine, bench->variant->is_cuda);
  if (!nppstats_submit(bench->first, &placed.request, error) ||
      !submit_in_background(bench->second, placed.request, error) ||
      !nppstats_wait(bench->first, error) || !nppstats_wait(bench->second, error))
    return g_strdup((*error)->message);

  char *fault = results_fault(test, bench->first, bench->expected, TOLERANCE, "the reference");
  if (!fault)
    fault = results_fault(test, bench->second, bench->first, 0, "the run before");
  if (!fault)
    fault = maps_fault(test, bench->first, bench->expected);
  if (!fault)
    fault = maps_fault(test, bench->second, bench->expected);
  return fault ? fault : copy_fault(test, &placed);
}

static double setting(const char *name, double otherwise) {
  return g_getenv(name) ? g_ascii_strtod(g_getenv(name), NULL) : otherwise;
}

static void check_cases(const Variant *variant, Shape shape, Subject subject, unsigned cases) {
  NppStatsOptions options = {.backend = NPPSTATS_BACKEND_CPU, .cpu_kernels = "reference"};
  g_autoptr(NppStatsEngine) reference = nppstats_engine_new(&options, NULL);
  g_autoptr(NppStatsJob) expected = nppstats_job_new(reference);
  g_autoptr(NppStatsJob) first = nppstats_job_new(variant->engine);
  g_autoptr(NppStatsJob) second = nppstats_job_new(variant->engine);
  Bench bench = {variant, reference, expected, first, second};

  uint64_t seed = (uint64_t)setting("NPPSTATS_TEST_SEED", 0);
  uint64_t end = seed + (uint64_t)fmax(cases * setting("NPPSTATS_TEST_SCALE", 1), 1);
  for (unsigned failures = 0; seed < end && failures < MOST_FAILURES; seed++) {
    g_autoptr(Case) test = case_new(seed, shape, subject);
    g_autoptr(GError) error = NULL;
    g_autofree char *fault = case_fault(&bench, test, &error);
    if (!fault)
      continue;
    g_autofree char *description = case_describe(test);
    g_printerr("%s, NPPSTATS_TEST_SEED=%" G_GUINT64_FORMAT ": %s\n%s", g_test_get_path(), seed,
               fault, description);
    g_test_fail();
    failures++;
    /* A GPU that has faulted fails every later call too. */
    if (error)
      return;
  }
}

static void small_images_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_SMALL, SUBJECT_AREAS, 1900);
}

static void medium_images_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_MEDIUM, SUBJECT_AREAS, 304);
}

static void large_images_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_LARGE, SUBJECT_AREAS, 38);
}

static void batches_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_BATCH, SUBJECT_AREAS, 38);
}

static void histograms_alone_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_SMALL, SUBJECT_BINS, 320);
  check_cases(variant, SHAPE_MEDIUM, SUBJECT_BINS, 160);
}

static void small_maps_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_SMALL, SUBJECT_MAPS, 600);
  check_cases(variant, SHAPE_BATCH, SUBJECT_MAPS, 16);
}

static void medium_maps_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_MEDIUM, SUBJECT_MAPS, 120);
}

static void large_maps_match_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_LARGE, SUBJECT_MAPS, 16);
}

static void ssim_matches_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_SMALL, SUBJECT_SSIM, 400);
  check_cases(variant, SHAPE_BATCH, SUBJECT_SSIM, 16);
  check_cases(variant, SHAPE_MEDIUM, SUBJECT_SSIM, 120);
  check_cases(variant, SHAPE_LARGE, SUBJECT_SSIM, 8);
}

static void ms_ssim_matches_the_reference(const Variant *variant) {
  check_cases(variant, SHAPE_SMALL, SUBJECT_MS_SSIM, 12);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  add_for_fast_variants("small-images-match-the-reference", small_images_match_the_reference);
  add_for_fast_variants("medium-images-match-the-reference", medium_images_match_the_reference);
  add_for_fast_variants("large-images-match-the-reference", large_images_match_the_reference);
  add_for_fast_variants("batches-match-the-reference", batches_match_the_reference);
  add_for_fast_variants("histograms-alone-match-the-reference",
                        histograms_alone_match_the_reference);
  add_for_fast_variants("small-maps-match-the-reference", small_maps_match_the_reference);
  add_for_fast_variants("medium-maps-match-the-reference", medium_maps_match_the_reference);
  add_for_fast_variants("large-maps-match-the-reference", large_maps_match_the_reference);
  add_for_fast_variants("ssim-matches-the-reference", ssim_matches_the_reference);
  add_for_fast_variants("ms-ssim-matches-the-reference", ms_ssim_matches_the_reference);
  return g_test_run();
}
