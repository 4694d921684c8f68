/* What the core does to a request before and after any backend: refusals and short cuts. */
#include <nppstats/nppstats.h>

static NppStatsEngine *engine;
static NppStatsJob *job;

static gboolean run(const NppStatsRequest *request, GError **error) {
  return nppstats_submit(job, request, error) && nppstats_wait(job, error);
}

static void assert_refused(NppStatsRequest request, NppStatsImage image, NppStatsError code,
                           const char *cause) {
  /* Nothing may be read, so any address will do. */
  static const char somewhere;
  if (image.pixels.stride)
    image.pixels.data = &somewhere;
  request.images = &image;
  request.n_images = 1;
  g_autoptr(GError) error = NULL;
  g_assert_false(nppstats_submit(job, &request, &error));
  g_assert_error(error, NPPSTATS_ERROR, (int)code);
  if (!strstr(error->message, cause))
    g_error("\"%s\" does not say \"%s\"", error->message, cause);
  g_assert_false(nppstats_wait(job, NULL));
}

static NppStatsImage sized(size_t width, size_t height) {
  return (NppStatsImage){
      .pixels.stride = (ptrdiff_t)width * 16, .width = width, .height = height, .channels = 1};
}

static void a_mistake_is_refused_with_its_cause(void) {
  const NppStatsRequest sum = {.measure = NPPSTATS_MEASURE_SUM};
  assert_refused(sum, (NppStatsImage){.width = 1, .height = 1, .channels = 1}, NPPSTATS_ERROR_NULL,
                 "pixel pointer");
  assert_refused((NppStatsRequest){.measure = NPPSTATS_MEASURE_DIFF}, sized(4, 4),
                 NPPSTATS_ERROR_NULL, "reference pointer");
  assert_refused((NppStatsRequest){NPPSTATS_S32, NPPSTATS_MEASURE_SQUARES}, sized(4, 4),
                 NPPSTATS_ERROR_UNSUPPORTED, "S32");
  assert_refused((NppStatsRequest){NPPSTATS_U16, .depth = 10, .shift = 7}, sized(4, 4),
                 NPPSTATS_ERROR_UNSUPPORTED, "shift 7");

  NppStatsImage image = sized(8, 2);
  image.pixels.stride = -7;
  assert_refused(sum, image, NPPSTATS_ERROR_STRIDE, "-7 bytes");
  image = sized(8, 2);
  image.channels = 5;
  assert_refused(sum, image, NPPSTATS_ERROR_UNSUPPORTED, "not 5");
  image = sized(8, 2);
  image.areas = &(NppStatsArea){2, 0, SIZE_MAX, 1};
  image.n_areas = 1;
  assert_refused(sum, image, NPPSTATS_ERROR_SIZE, "outside");

  NppStatsRequest bins = {.measure = NPPSTATS_MEASURE_BINS, .bins = {{4, 9, 5}}};
  assert_refused(bins, sized(4, 4), NPPSTATS_ERROR_LEVELS, "below");
  bins.bins[0] = (NppStatsBins){2, .levels = {(int32_t[]){0, 9, 8}}};
  assert_refused(bins, sized(4, 4), NPPSTATS_ERROR_LEVELS, "level 2");
}

static void assert_map_refused(NppStatsType type, NppStatsMap map, NppStatsError code,
                               const char *cause) {
  NppStatsImage image = sized(70000, 100);
  image.maps = &map;
  image.n_maps = 1;
  assert_refused((NppStatsRequest){type, NPPSTATS_MEASURE_SUM}, image, code, cause);
}

static void a_bad_map_is_refused_with_its_cause(void) {
  const NppStatsMapOperation moments = NPPSTATS_MAP_MOMENTS;
  const NppStatsType u8 = NPPSTATS_U8;
  assert_map_refused(NPPSTATS_F32, (NppStatsMap){moments, 1, 1}, NPPSTATS_ERROR_UNSUPPORTED, "F32");
  assert_map_refused(u8, (NppStatsMap){99, 1, 1}, NPPSTATS_ERROR_UNSUPPORTED, "99");
  assert_map_refused(u8, (NppStatsMap){moments, 1, 1, .y_shift = 64}, NPPSTATS_ERROR_UNSUPPORTED,
                     "shifts");
  assert_map_refused(u8, (NppStatsMap){moments, 0, 9}, NPPSTATS_ERROR_SIZE, "not 0x9");
  assert_map_refused(u8, (NppStatsMap){moments, 65537, 1}, NPPSTATS_ERROR_SIZE, "1 to 65536");
  assert_map_refused(u8, (NppStatsMap){moments, 1, 1, 0, 1, 8, 200, .y_shift = 1},
                     NPPSTATS_ERROR_SIZE, "outside its 70000x200");
  assert_map_refused(u8, (NppStatsMap){moments, 1, 1, 0, 0, 65536, 1}, NPPSTATS_ERROR_SIZE,
                     "65535");
  assert_map_refused(u8, (NppStatsMap){moments, 65536, 65536}, NPPSTATS_ERROR_SIZE, "33554432");
}

static void a_request_past_a_limit_is_refused_before_any_work(void) {
  const NppStatsRequest sum = {.measure = NPPSTATS_MEASURE_SUM};
  NppStatsRequest bins = {.measure = NPPSTATS_MEASURE_BINS};
  assert_refused(sum, sized(1 << 17, (1 << 17) + 1), NPPSTATS_ERROR_SIZE, "16 GiB");
  assert_refused(sum, sized((size_t)1 << 40, (size_t)1 << 24), NPPSTATS_ERROR_SIZE, "16 GiB");
  assert_refused(bins, sized(1 << 16, 1 << 16), NPPSTATS_ERROR_SIZE, "2^32 - 1");

  NppStatsImage image = sized(4, 4);
  g_autofree NppStatsArea *areas = g_new(NppStatsArea, NPPSTATS_MAX_AREAS + 1);
  for (size_t i = 0; i <= NPPSTATS_MAX_AREAS; i++)
    areas[i] = (NppStatsArea){1, 1, 2, 2};
  image.areas = areas;
  image.n_areas = NPPSTATS_MAX_AREAS + 1;
  assert_refused(sum, image, NPPSTATS_ERROR_SIZE, "65536 areas");
  image.n_areas = 257;
  bins.type = NPPSTATS_U16;
  assert_refused(bins, image, NPPSTATS_ERROR_BIN_COUNT, "in all");
  bins.bins[0] = (NppStatsBins){NPPSTATS_MAX_BINS + 1, 0, 1};
  assert_refused(bins, sized(4, 4), NPPSTATS_ERROR_BIN_COUNT, "1048577");
}

enum {
  WIDTH = 368,
  HEIGHT = 211,
  CHANNELS = 2,
  DEPTH = 10,
  MOST_CELLS = 25
};

static void assert_area(const uint16_t *pixels, const NppStatsArea *areas, size_t index,
                        unsigned channel) {
  const NppStatsArea *area = &areas[index];
  uint64_t sum = 0;
  uint64_t squares = 0;
  uint64_t lowest = area->width ? UINT16_MAX : 0;
  uint64_t highest = 0;
  for (size_t y = area->y; y < area->y + area->height; y++) {
    for (size_t x = area->x; x < area->x + area->width; x++) {
      uint64_t value = pixels[(y * WIDTH + x) * CHANNELS + channel];
      sum += value;
      squares += value * value;
      lowest = MIN(lowest, value);
      highest = MAX(highest, value);
    }
  }
  const NppStatsTotals *totals = nppstats_get_totals(job, 0, index, channel);
  g_assert_cmpuint(totals->count, ==, area->width * area->height);
  g_assert_cmpuint(totals->sum.whole.low, ==, sum);
  g_assert_cmpuint(totals->squares.whole.low, ==, squares);
  g_assert_cmpuint(totals->min.whole.low, ==, lowest);
  g_assert_cmpuint(totals->max.whole.low, ==, highest);
}

/* The core pools the whole from cells that tile it, and reads sums from bins. A cell that is a
 * pixel too narrow must stop the first. */
static void short_cuts_give_the_totals_of_the_pixels(void) {
  static uint16_t pixels[HEIGHT * WIDTH * CHANNELS];
  static _Alignas(16) uint16_t copy[G_N_ELEMENTS(pixels)];
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (unsigned round = 0; round < 40; round++) {
    int lowest = g_rand_int_range(random, 0, 500);
    for (size_t i = 0; i < G_N_ELEMENTS(pixels); i++)
      pixels[i] = g_rand_int_range(random, lowest, 2 * lowest + 20);
    NppStatsArea areas[1 + MOST_CELLS] = {{0, 0, WIDTH, HEIGHT}};
    size_t columns = g_rand_int_range(random, 0, 6);
    size_t rows = g_rand_int_range(random, 1, 6);
    for (size_t i = 0; i < columns * rows; i++) {
      size_t x = i % columns * WIDTH / columns;
      size_t y = i / columns * HEIGHT / rows;
      areas[1 + i] = (NppStatsArea){x, y, (i % columns + 1) * WIDTH / columns - x,
                                    (i / columns + 1) * HEIGHT / rows - y};
    }
    areas[columns * rows].width -= round % 3 == 0;

    const size_t stride = sizeof pixels / HEIGHT;
    const NppStatsImage image = {
        {pixels, stride},     .width = WIDTH,        .height = HEIGHT,
        .channels = CHANNELS, .areas = areas,        .n_areas = 1 + columns * rows,
        .copy = copy,         .copy_stride = stride,
    };
    const NppStatsRequest request = {
        NPPSTATS_U16, NPPSTATS_MEASURE_VALUES | (round % 2 ? NPPSTATS_MEASURE_BINS : 0), &image, 1,
        .depth = DEPTH};
    g_assert_true(run(&request, NULL));
    for (size_t i = 0; i < image.n_areas * CHANNELS; i++)
      assert_area(pixels, areas, i / CHANNELS, i % CHANNELS);
    g_assert_cmpmem(copy, sizeof copy, pixels, sizeof pixels);
  }
}

static void an_empty_area_has_empty_totals_and_bins(void) {
  const uint8_t pixels[] = {1, 2, 3, 4};
  const NppStatsImage image = {{pixels},      .width = 4,   .height = 1,
                               .channels = 1, .n_areas = 1, .areas = &(NppStatsArea){4, 0, 0, 1}};
  const NppStatsRequest request = {NPPSTATS_U8, NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_BINS,
                                   &image, 1};
  g_assert_true(run(&request, NULL));
  g_assert_cmpuint(nppstats_get_totals(job, 0, 0, 0)->count, ==, 0);
  const uint32_t zeroes[256] = {0};
  g_assert_cmpmem(nppstats_get_bins(job, 0, 0, 0), sizeof zeroes, zeroes, sizeof zeroes);
  g_assert_null(nppstats_get_totals(job, 0, 1, 0));
}

static void a_write_waits_for_the_readers_in_the_background(void) {
  const size_t side = 2048;
  g_autofree uint8_t *read = g_malloc(side * side);
  g_autofree uint8_t *zeroes = g_malloc0(side * side);
  const NppStatsImage image = {
      {read, (ptrdiff_t)side}, .width = side, .height = side, .channels = 1};
  NppStatsImage writer = image;
  writer.pixels.data = zeroes;
  writer.copy = read;
  writer.copy_stride = side;
  NppStatsRequest request = {NPPSTATS_U8, NPPSTATS_MEASURE_SUM, NULL, 1, .in_background = true};
  g_autoptr(NppStatsJob) reader = nppstats_job_new(engine);
  for (int round = 0; round < 20; round++) {
    memset(read, 1, side * side);
    request.images = &image;
    g_assert_true(nppstats_submit(reader, &request, NULL));
    request.images = &writer;
    g_assert_true(round % 2 ? nppstats_submit(job, &request, NULL)
                            : nppstats_copy(engine, read, zeroes, side * side, NULL));
    g_assert_true(nppstats_is_ready(reader));
    g_assert_cmpuint(read[side * side - 1], ==, 0);
    g_assert_true(nppstats_wait(reader, NULL));
    g_assert_cmpuint(nppstats_get_totals(reader, 0, 0, 0)->sum.whole.low, ==, side * side);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_autoptr(NppStatsEngine) shared_engine = engine =
      nppstats_engine_new(&(NppStatsOptions){.backend = NPPSTATS_BACKEND_CPU}, NULL);
  g_autoptr(NppStatsJob) shared_job = job = nppstats_job_new(engine);
#define ADD(test) g_test_add_func("/requests/" #test, test)
  ADD(a_mistake_is_refused_with_its_cause);
  ADD(a_bad_map_is_refused_with_its_cause);
  ADD(a_request_past_a_limit_is_refused_before_any_work);
  ADD(short_cuts_give_the_totals_of_the_pixels);
  ADD(an_empty_area_has_empty_totals_and_bins);
  ADD(a_write_waits_for_the_readers_in_the_background);
  return g_test_run();
}
