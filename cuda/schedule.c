#include "cuda/schedule.h"

#include "cuda/cells.h"
#include "cuda/tuning.h"

#define KERNEL_ROW(name, kind, does) {kind, does},
static const struct {
  Kind kind;
  unsigned does;
} kernels[] = {NPPSTATS_KERNELS(KERNEL_ROW)};

static const Kind kinds[] = {
    [NPPSTATS_U8] = KIND_INT8,
    [NPPSTATS_S8] = KIND_INT8,
    [NPPSTATS_U16] = KIND_INT16,
    [NPPSTATS_S16] = KIND_INT16,
    [NPPSTATS_U32] = KIND_INT32,
    [NPPSTATS_S32] = KIND_INT32,
    [NPPSTATS_F32] = KIND_FLOAT,
    [NPPSTATS_F64] = KIND_DOUBLE,
    [NPPSTATS_S16_COMPLEX] = KIND_COMPLEX_INT16,
    [NPPSTATS_S32_COMPLEX] = KIND_COMPLEX_INT32,
    [NPPSTATS_F32_COMPLEX] = KIND_COMPLEX_FLOAT,
    [NPPSTATS_F64_COMPLEX] = KIND_COMPLEX_DOUBLE,
};

G_STATIC_ASSERT((unsigned)NPPSTATS_MEASURE_ALL < DOES_COPY);

enum {
  VECTOR_BYTES = 16,
  UNALIGNED_OVERREAD = 3
};

static void set_decoding(Launch *launch, const NppStatsRequest *request) {
  const SampleType *type = nppstats_sample_type(request->type);
  if (type->is_real)
    return;
  /* A 1 in the lowest bit of each sample of a word. */
  uint32_t ones = type->size == 1 ? 0x01010101 : type->size == 2 ? 0x00010001 : 1;
  launch->bias = type->is_signed ? 1U << (8 * type->size - 1) : 0;
  launch->decoding = (Decoding){
      .extracts = request->swap_bytes || request->depth < 8 * type->size,
      .byte_order = request->swap_bytes ? 0x2301 : 0x3210,
      .shift = request->shift,
      .keep = (uint32_t)((UINT64_C(1) << request->depth) - 1) * ones,
      .flip = launch->bias * ones,
  };
}

/* Returns whether a value's bin can be found by multiplying with the reciprocal. That is exact up
 * to the upper level, and takes a value below the lower one, which wraps, far past it. */
static bool set_bin_map(BinMap *map, const NppStatsBins *bins) {
  *map = (BinMap){.levels = (uintptr_t)bins->levels.data, .count = bins->count};
  if (map->levels)
    return false;
  uint32_t range = (uint32_t)bins->upper - (uint32_t)bins->lower;
  map->lower = bins->lower;
  map->width = range / bins->count;
  map->wider_bins = range % bins->count;
  if (map->wider_bins || range == 0 || range >> 30 || (range + UINT64_C(1)) * map->width >> 32)
    return false;
  map->reciprocal = UINT32_MAX / map->width;
  return true;
}

/* Of shared memory, for samples wider than 8 bits. A multiple of 4. */
static uint32_t channel_words(const Launch *launch, uint32_t bins) {
  return COUNT_WORDS(bins) + (launch->searches ? divide_up(SEARCH_WORDS(bins), 4) * 4 : 0);
}

static void set_bins(Schedule *schedule, const NppStatsRequest *request) {
  Launch *launch = &schedule->launch;
  uint32_t channels = 0;
  uint32_t most = 0;
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    const NppStatsBins *bins = &request->bins[channel];
    if (bins->count) {
      launch->searches |= !set_bin_map(&launch->bins[channel], bins);
      most = MAX(most, bins->count);
      channels = channel + 1;
    }
  }
  if (channels == 0)
    return;

  uint32_t words = BYTE_VALUES * (WARP_LANES + NPPSTATS_MAX_CHANNELS);
  launch->window_bins = most;
  if (kinds[request->type] != KIND_INT8) {
    /* channel_words() is linear over multiples of 4. */
    uint32_t room = HISTOGRAM_SHARED_BYTES / sizeof(uint32_t) / channels - channel_words(launch, 0);
    uint32_t fitting = room / (channel_words(launch, 4) - channel_words(launch, 0)) * 4;
    launch->window_bins = divide_up(most, 4 * divide_up(most, fitting)) * 4;
    launch->channel_words = channel_words(launch, launch->window_bins);
    words = channels * launch->channel_words;
  }
  schedule->grid.shared_bytes = words * sizeof(uint32_t);
}

void nppstats_schedule_begin(Schedule *schedule, const Plan *plan) {
  *schedule = (Schedule){0};
  set_decoding(&schedule->launch, &plan->request);
  set_bins(schedule, &plan->request);
}

uint32_t nppstats_schedule_windows(const Schedule *schedule, unsigned channels) {
  uint32_t most = 0;
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    if (channels >> channel & 1)
      most = MAX(most, schedule->launch.bins[channel].count);
  }
  return most > schedule->launch.window_bins ? divide_up(most, schedule->launch.window_bins) : 1;
}

Plane nppstats_plane_of(const NppStatsImage *image, NppStatsMeasure measure) {
  /* A kernel that compares may be chosen for a request that does not. */
  const NppStatsRows *reference =
      nppstats_reads_reference(image, measure) ? &image->reference : &image->pixels;
  return (Plane){
      .rows = {[ROWS_PIXELS] = {(uintptr_t)image->pixels.data, image->pixels.stride},
               [ROWS_REFERENCE] = {(uintptr_t)reference->data, reference->stride},
               [ROWS_MASK] = {(uintptr_t)image->mask.data, image->mask.stride},
               [ROWS_COPY] = {(uintptr_t)image->copy, (int64_t)image->copy_stride}},
      .channels = image->channels,
      .measured_channels = nppstats_measured_channels(image),
  };
}

/* What a run of tasks has in common, which differ only in their places. It may have thousands. */
typedef struct {
  const Plane *plane;
  uint32_t pixel_bytes, pack_shift;
  unsigned needs; /* of the kernel */
  Tile blank;     /* the whole image, not yet cut */
  /* If every row of every input starts a vector at the same column, that column; otherwise -1. */
  int aligned_column;
} Access;

static uint32_t pixel_bytes_of(const Access *access, unsigned rows) {
  return rows == ROWS_MASK ? 1 : access->pixel_bytes;
}

static bool uses(const Access *access, const Tile *tile, unsigned rows) {
  return rows == ROWS_COPY ? tile->flags & TILE_COPIES : access->plane->rows[rows].address;
}

static bool has_no_gaps(const Access *access, const Tile *tile) {
  for (unsigned i = 0; i < PLANE_ROWS; i++) {
    uint64_t stride = access->plane->rows[i].stride;
    if (uses(access, tile, i) && stride != tile->width * pixel_bytes_of(access, i))
      return false;
  }
  return true;
}

static uint64_t address_in(const Access *access, unsigned i, const Tile *tile, uint32_t x) {
  const Rows *rows = &access->plane->rows[i];
  return rows->address + tile->y * (uint64_t)rows->stride +
         (tile->x + x) * pixel_bytes_of(access, i);
}

static bool is_aligned_after(const Access *access, const Tile *tile, uint32_t head) {
  uint64_t misfits = 0;
#pragma GCC unroll 4
  for (unsigned i = 0; i < PLANE_ROWS; i++) {
    uint64_t unit = i == ROWS_MASK ? tile->pack_pixels : VECTOR_BYTES;
    uint64_t stride = tile->height > 1 ? access->plane->rows[i].stride : 0;
    if (uses(access, tile, i))
      misfits |= (address_in(access, i, tile, head) | stride) & (unit - 1);
  }
  return misfits == 0;
}

/* The pixels from an address to the next one that starts a vector, if any does. A pixel's bytes are
 * a power of two, or three times one, and 11 is the inverse of 3 in the arithmetic of 16. */
static uint32_t head_from(const Access *access, uint64_t address) {
  unsigned shift = __builtin_ctz(access->pixel_bytes);
  uint32_t units = (0 - address) % VECTOR_BYTES >> shift;
  return units * (access->pixel_bytes >> shift == 3 ? 11 : 1) & ((1U << access->pack_shift) - 1);
}

/* Returns the tile's head, and notes whether its packs are aligned after that. */
static uint32_t align(Tile *tile, const Access *access) {
  if (has_no_gaps(access, tile)) {
    tile->width *= tile->height;
    tile->height = 1;
  }
  /* Loads can do without alignment, but stores cannot. */
  bool copies = tile->flags & TILE_COPIES;
  uint32_t head = head_from(access, address_in(access, copies ? ROWS_COPY : ROWS_PIXELS, tile, 0));
  bool is_aligned = is_aligned_after(access, tile, head);
  tile->flags |= is_aligned ? TILE_ALIGNED : 0;
  return is_aligned || copies ? head : 0;
}

/* Cuts the tile's rows into packs and edges. */
static void cut_rows(Tile *tile, const Access *access) {
  uint32_t head = (access->aligned_column - tile->x) & (tile->pack_pixels - 1);
  if (access->aligned_column >= 0 && tile->width < access->blank.width)
    tile->flags |= TILE_ALIGNED;
  else
    head = align(tile, access);
  tile->head = MIN(head, tile->width);
  uint64_t body = tile->width - tile->head;
  body -= tile->flags & TILE_ALIGNED ? 0 : MIN(body, UNALIGNED_OVERREAD);
  tile->packs = body >> access->pack_shift;
  uint64_t rest = tile->width - tile->head - ((uint64_t)tile->packs << access->pack_shift);
  tile->edges = (tile->head > 0) + ((rest + tile->pack_pixels - 1) >> access->pack_shift);

  /* Division by a constant, exact for the fewer than 2^31 packs that an image has. */
  if (tile->height > 1 && tile->packs) {
    tile->row_shift = tile->packs > 1 ? g_bit_storage(tile->packs - 1) : 0;
    tile->row_multiplier = divide_up(UINT64_C(1) << (31 + tile->row_shift), tile->packs);
  }
}

static uint64_t words_of(NppStatsMeasure measure, unsigned channels) {
  uint64_t of_channel = 0;
#pragma GCC unroll 8
  for (RawWord word = RAW_SUM; word < RAW_WORDS; word++)
    of_channel |= (measure & RAW_MEASURE(word) ? 1U : 0) << word;
  uint64_t words = 1U << RAW_COUNT;
  for (; channels; channels &= channels - 1)
    words |= of_channel << __builtin_ctz(channels) * RAW_WORDS;
  return words;
}

static void start_run(Access *access, const Schedule *schedule, const Task *task,
                      const Plane *planes, size_t image, unsigned sample_bytes) {
  const Plane *plane = &planes[image];
  unsigned needs = plane->measured_channels ? task->measure : 0;
  /* Taking the bias out of squares needs the sum. */
  if (schedule->launch.bias && (needs & DOES_SQUARES))
    needs |= DOES_SUM;
  if ((needs & DOES_BINS) && sample_bytes == 2)
    needs |= schedule->launch.searches ? DOES_SEARCH : DOES_DIVIDE;
  uint32_t pack_pixels = PACK_PIXELS(sample_bytes, plane->channels);
  uint64_t words = words_of(needs, plane->measured_channels);
  *access = (Access){
      .plane = plane,
      .pixel_bytes = sample_bytes * plane->channels,
      .pack_shift = __builtin_ctz(pack_pixels),
      .needs = needs | (task->copy ? DOES_COPY : 0) | DOES_PIXELS_OF(plane->channels),
      .blank = {.width = task->image->width,
                .height = task->image->height,
                .pack_pixels = pack_pixels,
                .plane = image,
                .flags = (task->copy ? TILE_COPIES : 0) | (needs & DOES_BINS ? TILE_HAS_BINS : 0),
                .windows = needs & DOES_BINS
                               ? nppstats_schedule_windows(schedule, plane->measured_channels)
                               : 1,
                .words = words,
                .n_words = __builtin_popcountll(words)},
  };
  uint32_t head = head_from(access, plane->rows[ROWS_PIXELS].address);
  access->aligned_column = is_aligned_after(access, &access->blank, head) ? (int)head : -1;
}

static void make_tile(Tile *tile, const Task *task, const Access *access) {
  *tile = access->blank;
  tile->x = task->x;
  tile->y = task->y;
  tile->width = task->width;
  tile->height = task->height;
  tile->overhang = task->copy ? MIN(task->image->width - task->x - task->width, VECTOR_BYTES) : 0;
  tile->bins = task->bins;
  cut_rows(tile, access);
}

static uint64_t items_of(const Tile *tile) {
  return (uint64_t)(tile->packs + tile->edges) * tile->height;
}

static unsigned find_kernel(Kind kind, unsigned needs) {
  for (unsigned row = 0; row < G_N_ELEMENTS(kernels); row++) {
    if (kernels[row].kind == kind && !(needs & ~kernels[row].does))
      return row;
  }
  g_assert_not_reached();
}

/* Gives the tile a part for each `quota` of its items. */
static void share_packs(const Schedule *schedule, Tile *tile, uint64_t quota) {
  uint64_t items = items_of(tile);
  uint32_t warps = divide_up((uint64_t)tile->packs * tile->height, WARP_LANES);
  tile->parts = 1;
  tile->part_edges = tile->edges * tile->height;
  uint64_t most = (uint64_t)MAX_THREAD_PACKS * schedule->grid.threads;
  if (items >= 2 * quota || items > most) {
    tile->parts = MAX(MIN(items / quota, MAX_PARTS - 1), divide_up(items, most));
    g_assert(tile->parts < MAX_PARTS);
    tile->part_edges = divide_up(tile->part_edges, tile->parts);
    warps = divide_up(warps, tile->parts);
  }
  /* Whole warps of packs keep each warp's loads within as few cache lines as can be. */
  tile->part_packs = warps * WARP_LANES;
}

/* What the tiles so far have taken. */
typedef struct {
  size_t blocks, scratch_slots, result_slots;
} Taken;

/* Gives the tile the next blocks and slots. */
static inline void place_tile(Taken *taken, Tile *tile) {
  size_t rows = tile->n_words + tile->windows - 1;
  tile->first_block = taken->blocks;
  tile->scratch = taken->scratch_slots;
  tile->results = taken->result_slots;
  taken->blocks += (size_t)tile->parts * tile->windows;
  taken->scratch_slots += tile->windows + rows * tile->parts;
  taken->result_slots += rows;
}

/* Returns the slots of scratch that its tables take. */
static uint32_t share_map(Grid *grid, Tile *tile, const Plane *plane, const MapPlan *map,
                          unsigned sample_bytes, uint64_t quota) {
  uint64_t blocks = MAX(nppstats_map_items(tile, plane, sample_bytes) / quota, 1);
  nppstats_share_cells(tile, plane, sample_bytes, blocks, grid->threads);
  if (tile->flags & TILE_IS_ONE_CELL)
    return 0;
  /* Shared memory is cleared in vectors, which are as large as slots. */
  uint32_t table_slots =
      divide_up(map_arrays(map) * tile->map.window_cells * sizeof(uint64_t), sizeof(Slot));
  grid->shared_bytes = MAX(grid->shared_bytes, table_slots * sizeof(Slot));
  return tile->parts > 1 ? tile->windows * table_slots : 0;
}

static void place_tiles(Schedule *schedule, const Plan *plan, const Plane *planes, Tile *tiles,
                        unsigned sample_bytes, uint64_t quota) {
  Taken taken = {0};
  for (size_t i = 0; i < plan->n_tasks; i++) {
    Tile *tile = &tiles[i];
    const Plane *plane = &planes[tile->plane];
    uint32_t table_slots = 0;
    if (tile->flags & TILE_IS_MAP)
      table_slots =
          share_map(&schedule->grid, tile, plane, plan->tasks[i].map, sample_bytes, quota);
    else
      share_packs(schedule, tile, quota);
    place_tile(&taken, tile);
    taken.scratch_slots += table_slots;
    if (sends_bins_in_slots(&schedule->launch, tile))
      taken.result_slots += (size_t)plane->channels * BIN_SLOTS;
  }
  schedule->grid.blocks = taken.blocks;
  schedule->scratch_slots = taken.scratch_slots;
  schedule->result_slots = taken.result_slots;
}

static void set_inline_entries(Launch *launch, const Plan *plan, const Plane *planes,
                               const Tile *tiles) {
  launch->has_one_plane = plan->request.n_images == 1;
  if (plan->request.n_images <= INLINE_PLANES)
    memcpy(launch->planes, planes, plan->request.n_images * sizeof *planes);
  uint32_t least_blocks = plan->n_tasks > INLINE_TILES ? INLINE_TILE_BLOCKS : 0;
  for (size_t i = 0, row = 0; i < plan->n_tasks && row < INLINE_TILES; i++) {
    uint32_t blocks = tiles[i].parts * tiles[i].windows;
    if (blocks >= least_blocks) {
      launch->tile_blocks[row] = (BlockRun){tiles[i].first_block, blocks};
      launch->tiles[row++] = tiles[i];
    }
  }
}

static uint32_t prefetch_spacing(uint64_t bytes) {
  uint64_t wanted = bytes < LONG_REQUEST_BYTES ? PREFETCH_BYTES : LONG_PREFETCH_BYTES;
  return CLAMP(bytes * PREFETCH_EVERY_RUN / wanted, PREFETCH_EVERY_RUN, UINT16_MAX);
}

/* What a request's tiles come to. */
typedef struct {
  unsigned needs;
  uint64_t items;
  uint64_t bytes, mask_bytes;
} Load;

static Load make_tiles(const Schedule *schedule, const Plan *plan, const Plane *planes, Tile *tiles,
                       unsigned sample_bytes) {
  Load load = {0};
  Access access;
  for (size_t i = 0; i < plan->n_tasks; i++) {
    const Task *task = &plan->tasks[i];
    if (i == 0 || task->image != task[-1].image || task->measure != task[-1].measure ||
        task->copy != task[-1].copy)
      start_run(&access, schedule, task, planes, task->image - plan->request.images, sample_bytes);
    uint64_t bytes = task->width * task->height * access.pixel_bytes;
    if (task->map) {
      tiles[i] = nppstats_map_tile(task, access.plane, sample_bytes);
      tiles[i].plane = access.blank.plane;
      load.needs |= (tiles[i].flags & TILE_IS_ONE_CELL ? 0 : DOES_MAPS) |
                    (task->measure & DOES_DIFF) |
                    (task->map->operation == NPPSTATS_MAP_SSIM ? DOES_SSIM : 0);
      load.items += nppstats_map_items(&tiles[i], access.plane, sample_bytes);
      load.bytes += bytes;
    } else {
      make_tile(&tiles[i], task, &access);
      load.needs |= access.needs;
      load.items += items_of(&tiles[i]) * tiles[i].windows;
      load.bytes += bytes * tiles[i].windows;
      load.mask_bytes += task->image->mask.data ? task->width * task->height : 0;
    }
  }
  load.bytes *= load.needs & (DOES_DIFF | DOES_SSIM) ? 2 : 1;
  return load;
}

static bool is_large(const Load *load, unsigned sample_bytes) {
  bool is_slow =
      (load->needs & (DOES_MAPS | DOES_SSIM)) || ((load->needs & DOES_BINS) && sample_bytes == 2);
  uint64_t bytes = load->bytes + load->mask_bytes;
  if (!is_slow)
    return bytes >= LARGE_REQUEST_BYTES;
  return bytes >= (load->needs & DOES_DIFF ? LARGE_SLOW_DIFF_BYTES : LARGE_SLOW_REQUEST_BYTES);
}

/* How many times the blocks fill the GPU. */
static uint64_t count_waves(const Plan *plan, const Load *load) {
  uint64_t most = plan->request.in_order ? MIN(plan->request.n_images / WAVE_IMAGES, MAX_WAVES) : 1;
  return MAX(MIN(load->bytes / WAVE_BYTES, most), 1);
}

void nppstats_schedule_tiles(Schedule *schedule, const Plan *plan, const Gpu *gpu,
                             const Plane *planes, Tile *tiles) {
  unsigned sample_bytes = nppstats_sample_type(plan->request.type)->size;
  const Load load = make_tiles(schedule, plan, planes, tiles, sample_bytes);

  Grid *grid = &schedule->grid;
  grid->kernel = find_kernel(kinds[plan->request.type], load.needs);
  uint64_t threads =
      (uint64_t)gpu->multiprocessors * RESIDENT_THREADS / (is_large(&load, sample_bytes) ? 1 : 2);
  const unsigned most_threads = load.needs & DOES_SSIM ? SSIM_BLOCK_THREADS : MAX_BLOCK_THREADS;
  grid->threads = most_threads;
  while (grid->threads > MIN_BLOCK_THREADS && plan->n_tasks * grid->threads > threads)
    grid->threads /= 2;
  /* Less than a pack for each thread is not worth a block. */
  uint64_t quota =
      MAX(load.items * grid->threads / (threads * count_waves(plan, &load)), grid->threads);
  place_tiles(schedule, plan, planes, tiles, sample_bytes, quota);

  schedule->bytes = load.bytes + load.mask_bytes;
  /* The short rows of many small areas are quicker to read than to prefetch. */
  if (grid->threads == most_threads)
    schedule->launch.prefetch_spacing = prefetch_spacing(schedule->bytes);
  if (load.needs & DOES_SSIM)
    schedule->launch.ssim = ssim_constants(plan->request.depth);
  set_inline_entries(&schedule->launch, plan, planes, tiles);
}
