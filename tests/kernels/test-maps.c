/* What a map means: answers worked out on paper, and cells against areas in their place. */
#include "variants.h"

#define assert_cells(array, ...)                                                                   \
  g_assert_cmpmem(array, sizeof((uint64_t[]){__VA_ARGS__}), ((uint64_t[]){__VA_ARGS__}),           \
                  sizeof((uint64_t[]){__VA_ARGS__}))

enum {
  MOMENTS = NPPSTATS_MEASURE_VALUES | NPPSTATS_MEASURE_DIFF
};

static const NppStatsCells *measure(NppStatsJob *job, NppStatsRequest request, NppStatsImage image,
                                    NppStatsMap map) {
  image.maps = &map;
  image.n_maps = 1;
  request.images = &image;
  request.n_images = 1;
  run_request(job, &request);
  return nppstats_get_cells(job, 0, 0, 0);
}

static const uint8_t paper[3][5] = {{1, 2, 4, 7, 11}, {3, 3, 9, 0, 5}, {8, 1, 1, 6, 2}};
static const NppStatsImage on_paper = {{paper, 5}, .width = 5, .height = 3, .channels = 1};

static void later_cells_are_the_larger_ones(const Variant *variant) {
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  const NppStatsCells *cells = measure(
      job, (NppStatsRequest){NPPSTATS_U8, NPPSTATS_MEASURE_VALUES}, on_paper,
      (NppStatsMap){
          .columns = 2, .rows = 2, .width = 5, .height = 3, .omit = NPPSTATS_MEASURE_SQUARES});
  g_assert_cmpuint(cells->n_cells, ==, 4);
  assert_cells(cells->count, 2, 3, 4, 6);
  assert_cells(cells->sum, 3, 22, 15, 23);
  assert_cells(cells->min, 1, 4, 1, 0);
  assert_cells(cells->max, 2, 11, 8, 9);
  g_assert_null(cells->squares);
  g_assert_null(cells->diff_sum);
  g_assert_null(cells->x_steps.count);
  g_assert_null(nppstats_get_cells(job, 0, 1, 0));
}

static void steps_cross_cells_but_not_the_mask_or_the_maps_edge(const Variant *variant) {
  static const uint8_t mask[3][5] = {{1, 1, 1, 1, 1}, {1, 1, 0, 1, 1}, {1, 1, 1, 1, 1}};
  NppStatsImage image = on_paper;
  image.mask = (NppStatsRows){mask, 5};
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  const NppStatsCells *cells =
      measure(job, (NppStatsRequest){NPPSTATS_U8}, image,
              (NppStatsMap){NPPSTATS_MAP_GRADIENT, 2, 1, .width = 4, .height = 2});
  /* To the right: 1, 2 and 0 in the first cell, 3 in the second. Down: 2 and 1, then 7. */
  assert_cells(cells->x_steps.count, 3, 1);
  assert_cells(cells->x_steps.sum, 3, 3);
  assert_cells(cells->x_steps.squares, 5, 9);
  assert_cells(cells->y_steps.count, 2, 1);
  assert_cells(cells->y_steps.sum, 3, 7);
  assert_cells(cells->y_steps.squares, 5, 49);
  g_assert_null(cells->count);
}

/* The samples that the pixels of a column or row lie in, found pixel by pixel. */
static void cover(size_t origin, size_t length, size_t line, size_t lines, unsigned shift,
                  size_t *first, size_t *count) {
  *first = *count = 0;
  for (size_t pixel = length * line / lines; pixel < length * (line + 1) / lines; pixel++) {
    size_t sample = (origin + pixel) >> shift;
    if (*count == 0)
      *first = sample;
    *count = sample + 1 - *first;
  }
}

static void assert_figures_of_areas(const NppStatsJob *job, unsigned channel) {
  const NppStatsCells *cells = nppstats_get_cells(job, 0, 0, channel);
  g_autofree double *figures = g_new(double, cells->n_cells);
  for (NppStatsFigure figure = NPPSTATS_COUNT; figure <= NPPSTATS_MSE; figure++) {
    nppstats_cell_figures(cells, figure, figures);
    for (size_t cell = 0; cell < cells->n_cells; cell++) {
      NppStatsTotals totals = nppstats_cell_totals(cells, cell);
      double from_totals = nppstats_figure(&totals, figure);
      double wanted = nppstats_figure(nppstats_get_totals(job, 0, cell, channel), figure);
      g_assert_cmpmem(&figures[cell], sizeof wanted, &wanted, sizeof wanted);
      g_assert_cmpmem(&from_totals, sizeof wanted, &wanted, sizeof wanted);
    }
  }
}

static void a_cell_has_the_figures_of_the_samples_that_its_pixels_lie_in(const Variant *variant) {
  enum {
    SIDE = 70,
    CHANNELS = 2,
    MOST_LINES = 12
  };
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  uint16_t samples[2][SIDE][SIDE * CHANNELS];
  for (size_t i = 0; i < sizeof samples; i++)
    ((uint8_t *)samples)[i] = g_rand_int(random);

  for (int round = 0; round < 60; round++) {
    NppStatsMap map = {.x_shift = round % 3, .y_shift = round / 3 % 3};
    map.columns = g_rand_int_range(random, 1, MOST_LINES);
    map.rows = g_rand_int_range(random, 1, MOST_LINES);
    map.x = g_rand_int_range(random, 0, 10);
    map.y = g_rand_int_range(random, 0, 10);
    map.width = round % 10 ? g_rand_int_range(random, 1, SIDE - 10) : 0;
    map.height = g_rand_int_range(random, 1, SIDE - 10);
    NppStatsArea areas[MOST_LINES * MOST_LINES] = {0};
    size_t n_cells = (size_t)map.columns * map.rows;
    for (size_t i = 0; i < n_cells; i++) {
      cover(map.x, map.width, i % map.columns, map.columns, map.x_shift, &areas[i].x,
            &areas[i].width);
      cover(map.y, map.height, i / map.columns, map.rows, map.y_shift, &areas[i].y,
            &areas[i].height);
    }
    NppStatsImage image = {{samples[0], sizeof samples[0][0]},
                           {samples[1], sizeof samples[0][0]},
                           .width = SIDE,
                           .height = SIDE,
                           .channels = CHANNELS,
                           .areas = areas,
                           .n_areas = n_cells};
    measure(job, (NppStatsRequest){NPPSTATS_U16, MOMENTS}, image, map);
    for (unsigned channel = 0; channel < CHANNELS; channel++)
      assert_figures_of_areas(job, channel);
  }
}

/* Rows of white and black, against the same moved down by one. */
static void one_cell_of_8k_stripes_overflows_nothing(const Variant *variant) {
  const uint64_t width = 7680;
  const uint64_t height = 4320;
  g_autoptr(NppStatsJob) job = nppstats_job_new(variant->engine);
  for (size_t size = 1; size <= 2; size++) {
    uint64_t white = (1U << 8 * size) - 1;
    ptrdiff_t stride = (ptrdiff_t)(width * size);
    g_autofree uint8_t *rows = g_malloc0(stride * (height + 1));
    for (size_t y = 0; y <= height; y += 2)
      memset(rows + y * stride, 0xff, stride);
    const NppStatsArea nothing = {0};
    const NppStatsImage image = {{rows, stride},   {rows + stride, stride}, .width = width,
                                 .height = height, .channels = 1,           .areas = &nothing,
                                 .n_areas = 1};
    const NppStatsRequest request = {size == 1 ? NPPSTATS_U8 : NPPSTATS_U16, MOMENTS};
    NppStatsMap map = {.columns = 1, .rows = 1, .width = width, .height = height};
    const NppStatsCells *cells = measure(job, request, image, map);
    assert_cells(cells->squares, width * height / 2 * white * white);
    assert_cells(cells->diff_sum, width * height * white);
    assert_cells(cells->diff_squares, width * height * white * white);
    map.operation = NPPSTATS_MAP_GRADIENT;
    cells = measure(job, request, image, map);
    assert_cells(cells->x_steps.count, (width - 1) * height);
    assert_cells(cells->y_steps.squares, width * (height - 1) * white * white);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_set_nonfatal_assertions();
  add_for_all_variants("later-cells-are-the-larger-ones", later_cells_are_the_larger_ones);
  add_for_all_variants("steps-cross-cells-but-not-the-mask-or-the-maps-edge",
                       steps_cross_cells_but_not_the_mask_or_the_maps_edge);
  add_for_all_variants("a-cell-has-the-figures-of-the-samples-that-its-pixels-lie-in",
                       a_cell_has_the_figures_of_the_samples_that_its_pixels_lie_in);
  add_for_fast_variants("one-cell-of-8k-stripes-overflows-nothing",
                        one_cell_of_8k_stripes_overflows_nothing);
  return g_test_run();
}
