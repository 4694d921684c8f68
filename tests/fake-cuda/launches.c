/* Does what a launch asks, tile by tile, with the CPU's reference kernels. */
#include <nppstats/nppstats.h>

#include "cuda/kernels.h"
#include "tests/fake-cuda/inside.h"

static const struct {
  NppStatsType plain, biased;
  unsigned size;
} types[] = {
    [KIND_INT8] = {NPPSTATS_U8, NPPSTATS_S8, 1},
    [KIND_INT16] = {NPPSTATS_U16, NPPSTATS_S16, 2},
    [KIND_INT32] = {NPPSTATS_U32, NPPSTATS_S32, 4},
    [KIND_FLOAT] = {NPPSTATS_F32, .size = 4},
    [KIND_DOUBLE] = {NPPSTATS_F64, .size = 8},
    [KIND_COMPLEX_INT16] = {NPPSTATS_S16_COMPLEX, .size = 4},
    [KIND_COMPLEX_INT32] = {NPPSTATS_S32_COMPLEX, .size = 8},
    [KIND_COMPLEX_FLOAT] = {NPPSTATS_F32_COMPLEX, .size = 8},
    [KIND_COMPLEX_DOUBLE] = {NPPSTATS_F64_COMPLEX, .size = 16},
};

static NppStatsRows rows_of(const Rows *rows, const Tile *tile, size_t pixel_bytes) {
  if (!rows->address)
    return (NppStatsRows){0};
  uint64_t first = rows->address + tile->y * (uint64_t)rows->stride + tile->x * pixel_bytes;
  uint64_t last = first + (tile->height - 1) * (uint64_t)rows->stride;
  g_assert(fake_is_mapped(first, tile->width * pixel_bytes));
  g_assert(fake_is_mapped(last, tile->width * pixel_bytes));
  return (NppStatsRows){(const void *)first, rows->stride};
}

static void set_decoding(NppStatsRequest *request, const Decoding *decoding) {
  if (request->type != NPPSTATS_U16)
    return;
  request->depth = g_bit_storage(decoding->keep & 0xffff);
  request->shift = decoding->shift;
  request->swap_bytes = decoding->byte_order != 0x3210;
}

static NppStatsRequest request_of(const FakeLaunch *fake, const Tile *tile) {
  const Launch *launch = &fake->launch;
  NppStatsRequest request = {
      .type = launch->bias ? types[fake->kind].biased : types[fake->kind].plain,
      .measure = tile->flags & TILE_HAS_BINS ? NPPSTATS_MEASURE_BINS : 0,
      .n_images = 1,
  };
  for (unsigned row = 0; row < TILE_WORDS; row++)
    request.measure |= tile->words >> row & 1 ? RAW_MEASURE(row % RAW_WORDS) : 0;
  for (unsigned word = 0; word < CELL_WORDS && (tile->flags & TILE_IS_MAP); word++)
    request.measure |= tile->map.words >> word & 1 ? RAW_MEASURE(word) : 0;
  if ((tile->flags & TILE_IS_MAP) && tile->map.operation == NPPSTATS_MAP_SSIM)
    request.measure = 0;
  g_assert_cmpuint(request.measure & ~fake->does, ==, 0);
  set_decoding(&request, &launch->decoding);
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    const BinMap *map = &launch->bins[channel];
    int64_t upper = even_level(map->lower, map->width, map->wider_bins, map->count);
    request.bins[channel] =
        (NppStatsBins){map->count, map->lower, (int32_t)upper, {(const void *)map->levels}};
  }
  return request;
}

static uint64_t raw_word(const NppStatsTotals *totals, unsigned word) {
  const NppStatsNumber numbers[] = {
      {.whole.low = totals->count},
      totals->sum,
      totals->squares,
      totals->min,
      totals->max,
      totals->diff_sum,
      totals->diff_squares,
      totals->diff_max,
  };
  G_STATIC_ASSERT(G_N_ELEMENTS(numbers) == RAW_WORDS);
  return numbers[word].whole.low; /* which a real number shares */
}

static void publish(Slot *slot, uint64_t value, uint64_t tag) {
  __atomic_store_n(&slot->value, value, __ATOMIC_RELEASE);
  __atomic_store_n(&slot->check, value ^ tag, __ATOMIC_RELEASE);
}

static void write_figure(const Launch *launch, const NppStatsTotals *totals, void *to) {
  RawValue raw = {raw_word(totals, launch->output.formula.word)};
  bool is_whole = !totals->is_real || launch->output.formula.word == RAW_COUNT;
  Wide whole = raw_is_twos_complement(launch->output.formula.word, launch->bias)
                   ? (Wide)(int64_t)raw.whole
                   : (Wide)raw.whole;
  double real = formula_apply(launch->output.formula, is_whole ? (double)whole : raw.real,
                              (double)totals->count);
  float single = (float)real;
  int64_t integer = is_whole && !launch->output.formula.mean
                        ? scale_whole(whole, launch->output.formula.root, launch->output.scale,
                                      launch->output.bits)
                        : scale_real(real, launch->output.scale, launch->output.bits);
  const void *from = launch->output.is_integer   ? (void *)&integer
                     : launch->output.bits == 64 ? (void *)&real
                                                 : (void *)&single;
  memcpy(to, from, launch->output.bits / 8);
}

static void write_bins(const Launch *launch, const Tile *tile, const BinMap *map,
                       const uint32_t *bins) {
  memcpy((uint32_t *)map->counts + tile->bins, bins, map->count * sizeof *bins);
  if (!launch->results)
    return;
  if (!sends_bins_in_slots(launch, tile)) {
    memcpy((uint32_t *)map->results + tile->bins, bins, map->count * sizeof *bins);
    return;
  }
  Slot *slot = (Slot *)launch->results + tile->results + __builtin_popcountll(tile->words) +
               (map - launch->bins) * BIN_SLOTS;
  for (uint32_t bin = 0; bin < map->count; bin += 2)
    publish(slot++, (uint64_t)bins[MIN(bin + 1, map->count - 1)] << 32 | bins[bin], launch->tag);
}

static void write_cells(const Launch *launch, const Tile *tile, const Plane *plane,
                        const NppStatsJob *job) {
  uint64_t *to = (uint64_t *)launch->cells + tile->bins;
  for (unsigned channel = 0; channel < plane->channels; channel++) {
    const NppStatsCells *cells = nppstats_get_cells(job, 0, 0, channel);
    const uint64_t *arrays[][CELL_WORDS] = {
        [NPPSTATS_MAP_MOMENTS] = {cells->count, cells->sum, cells->squares, cells->min, cells->max,
                                  cells->diff_sum, cells->diff_squares, cells->diff_max},
        [NPPSTATS_MAP_GRADIENT] = {cells->x_steps.count, cells->x_steps.sum, cells->x_steps.squares,
                                   cells->y_steps.count, cells->y_steps.sum,
                                   cells->y_steps.squares},
        [NPPSTATS_MAP_SSIM] = {cells->windows, cells->ssim},
    };
    for (unsigned word = 0; word < CELL_WORDS && plane->measured_channels >> channel & 1; word++) {
      if (!(tile->map.words >> word & 1))
        continue;
      g_assert(fake_is_mapped((uintptr_t)to, cells->n_cells * sizeof *to));
      memcpy(to, arrays[tile->map.operation][word], cells->n_cells * sizeof *to);
      to += cells->n_cells;
    }
  }
}

static void write_one_cell(const Launch *launch, const Tile *tile, const Plane *plane,
                           const NppStatsJob *job) {
  Slot *slot = (Slot *)launch->results + tile->results;
  unsigned channels = plane->measured_channels;
  publish(slot++, *nppstats_get_cells(job, 0, 0, __builtin_ctz(channels))->windows, launch->tag);
  for (; channels; channels &= channels - 1)
    publish(slot++, *nppstats_get_cells(job, 0, 0, __builtin_ctz(channels))->ssim, launch->tag);
}

static void write_results(const Launch *launch, const Tile *tile, const Plane *plane,
                          const NppStatsJob *job) {
  if (tile->flags & TILE_IS_MAP)
    write_cells(launch, tile, plane, job);
  char *figure = (char *)launch->output.figures;
  for (unsigned channel = 0; channel < plane->channels; channel++) {
    const uint32_t *bins = nppstats_get_bins(job, 0, 0, channel);
    if (bins)
      write_bins(launch, tile, &launch->bins[channel], bins);
    if (figure && plane->measured_channels >> channel & 1) {
      write_figure(launch, nppstats_get_totals(job, 0, 0, channel), figure);
      figure += launch->output.bits / 8;
    }
  }
  if (!launch->results)
    return;
  Slot *slot = (Slot *)launch->results + tile->results;
  unsigned counted = plane->measured_channels ? __builtin_ctz(plane->measured_channels) : 0;
  for (unsigned row = 0; row < TILE_WORDS; row++) {
    unsigned channel = row == RAW_COUNT ? counted : row / RAW_WORDS;
    if (tile->words >> row & 1)
      publish(slot++, raw_word(nppstats_get_totals(job, 0, 0, channel), row % RAW_WORDS),
              launch->tag);
  }
  for (uint32_t window = 1; window < tile->windows; window++)
    publish(slot++, 0, launch->tag);
}

static NppStatsMap map_of(const MapCut *cut) {
  return (NppStatsMap){cut->operation,    cut->across.cells, cut->down.cells,
                       cut->across.phase, cut->down.phase,   cut->across.length,
                       cut->down.length,  cut->across.shift, cut->down.shift};
}

static void check_coverage(const FakeLaunch *fake, const Tile *tile) {
  if (tile->flags & TILE_IS_MAP) {
    const MapCut *cut = &tile->map;
    g_assert_true(fake->does & (tile->flags & TILE_IS_ONE_CELL ? DOES_SSIM : DOES_MAPS));
    g_assert_cmpuint(tile->parts, >, 0);
    g_assert_cmpuint(divide_up((uint64_t)cut->across.cells * cut->down.cells, cut->window_cells),
                     ==, tile->windows);
    g_assert_cmpuint(1U << (cut->team_width_shift + cut->team_height_shift), <=, WARP_LANES);
    g_assert_cmpuint(cut->slices, >, 0);
  } else {
    g_assert_cmpuint((uint64_t)tile->parts * tile->part_packs, >=, tile->packs * tile->height);
    g_assert_cmpuint((uint64_t)tile->parts * tile->part_edges, >=, tile->edges * tile->height);
  }
}

static void run_tile(const FakeLaunch *fake, const Tile *tile, NppStatsJob *job) {
  const Launch *launch = &fake->launch;
  const Plane *planes = launch->plane_table ? (const Plane *)launch->plane_table : launch->planes;
  const Plane plane = planes[tile->plane];
  size_t pixel_bytes = (size_t)types[fake->kind].size * plane.channels;
  check_coverage(fake, tile);

  const NppStatsMap map = map_of(&tile->map);
  NppStatsImage image = {
      .pixels = rows_of(&plane.rows[ROWS_PIXELS], tile, pixel_bytes),
      .reference = rows_of(&plane.rows[ROWS_REFERENCE], tile, pixel_bytes),
      .mask = rows_of(&plane.rows[ROWS_MASK], tile, 1),
      .width = tile->width,
      .height = tile->height,
      .channels = plane.channels,
      .skip = ~plane.measured_channels,
      .maps = &map,
      .n_maps = tile->flags & TILE_IS_MAP ? 1 : 0,
  };
  g_assert(image.pixels.data);
  for (size_t row = 0; (tile->flags & TILE_COPIES) && row < tile->height; row++) {
    const Rows *copy = &plane.rows[ROWS_COPY];
    memcpy((char *)copy->address + (tile->y + row) * copy->stride + tile->x * pixel_bytes,
           (const char *)image.pixels.data + (ptrdiff_t)row * image.pixels.stride,
           tile->width * pixel_bytes);
  }
  NppStatsRequest request = request_of(fake, tile);
  request.images = &image;
  /* The kernels take levels that descend without harm; the reference refuses them. */
  if (nppstats_submit(job, &request, NULL) && nppstats_wait(job, NULL))
    (tile->flags & TILE_IS_ONE_CELL ? write_one_cell : write_results)(launch, tile, &plane, job);
}

static const NppStatsOptions on_reference = {.backend = NPPSTATS_BACKEND_CPU,
                                             .cpu_kernels = "reference"};

void fake_run_launch(void *data) {
  const FakeLaunch *fake = data;
  const Launch *launch = &fake->launch;
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_reference, NULL);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  for (unsigned block = 0; block < fake->blocks;) {
    uint32_t row = find_inline_tile(launch, block);
    const Tile tile =
        row < INLINE_TILES ? launch->tiles[row] : ((const Tile *)launch->tile_table)[block];
    g_assert_cmpuint(tile.first_block, ==, block);
    run_tile(fake, &tile, job);
    block += tile.parts * tile.windows;
  }
}

/* The last launch of a map does the work of them all. */
void fake_run_scale(void *data) {
  const ScalesLaunch *launch = data;
  if (launch->scale < NPPSTATS_SCALES) {
    const ScalePlace *place = &launch->scales[launch->scale];
    g_assert(fake_is_mapped(place->totals, (size_t)place->blocks * SCALE_WORDS * sizeof(uint32_t)));
    g_assert(launch->scale == 0 ||
             fake_is_mapped(place->samples, sizeof(float[2]) * place->width * place->height));
    return;
  }
  const Tile whole = {.width = launch->scales[0].width, .height = launch->scales[0].height};
  const Plane *plane = &launch->plane;
  size_t pixel_bytes = (size_t)launch->sample_bytes * plane->channels;
  const NppStatsMap map = {NPPSTATS_MAP_MS_SSIM, .width = whole.width, .height = whole.height};
  const NppStatsImage image = {rows_of(&plane->rows[ROWS_PIXELS], &whole, pixel_bytes),
                               rows_of(&plane->rows[ROWS_REFERENCE], &whole, pixel_bytes),
                               rows_of(&plane->rows[ROWS_MASK], &whole, 1),
                               whole.width,
                               whole.height,
                               plane->channels,
                               ~(1U << launch->channel),
                               .maps = &map,
                               .n_maps = 1};
  NppStatsRequest request = {launch->sample_bytes == 1 ? NPPSTATS_U8 : NPPSTATS_U16,
                             .images = &image, .n_images = 1};
  set_decoding(&request, &launch->decoding);
  g_autoptr(NppStatsEngine) engine = nppstats_engine_new(&on_reference, NULL);
  g_autoptr(NppStatsJob) job = nppstats_job_new(engine);
  g_assert_true(nppstats_submit(job, &request, NULL) && nppstats_wait(job, NULL));
  const NppStatsCells *cells = nppstats_get_cells(job, 0, 0, launch->channel);
  const uint64_t *arrays[] = {cells->windows, cells->luminance, cells->contrast, cells->structure};
  for (unsigned i = 0; i < SCALE_SLOTS; i++)
    publish((Slot *)launch->results + i, arrays[i / NPPSTATS_SCALES][i % NPPSTATS_SCALES],
            launch->tag);
}
