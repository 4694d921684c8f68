/* One launch, whose last blocks write the results straight into the job's pinned memory. The host
 * watches that memory, which is quicker than an event and costs the launch nothing. */
#include "cuda/job.h"

#include "core/check.h"
#include "cuda/scales.h"
#include "cuda/staging.h"
#include "cuda/tuning.h"

typedef struct {
  Engine *engine;
  Staging staging;
  Scales scales;
  GArray *planes, *tiles;
  GArray *spare_tiles; /* takes their place while the engine holds on to them */
  GArray *tile_totals; /* for each tile, the index of its first RawTotals */
  GArray *totals;

  /* Result slots, bins and cell totals, then the tables of planes and tiles. */
  CudaBuffer pinned;
  RawResults results;
  Launch launch;
  uint64_t spin_microseconds;
  size_t collected_tiles;
  uint32_t collected_windows; /* of the next tile, after its first */
} Job;

#define ITEMS(array, Type) ((Type *)(void *)(array)->data)

void *nppstats_cuda_job_new(void *engine) {
  Job *job = g_new(Job, 1);
  *job = (Job){
      .engine = engine,
      .planes = g_array_new(FALSE, FALSE, sizeof(Plane)),
      .tiles = g_array_new(FALSE, FALSE, sizeof(Tile)),
      .spare_tiles = g_array_new(FALSE, FALSE, sizeof(Tile)),
      .tile_totals = g_array_new(FALSE, FALSE, sizeof(size_t)),
      .totals = g_array_new(FALSE, FALSE, sizeof(RawTotals)),
      .pinned = {NPPSTATS_MEMORY_PINNED},
  };
  nppstats_staging_init(&job->staging);
  nppstats_scales_init(&job->scales);
  return job;
}

void nppstats_cuda_job_free(void *state) {
  Job *job = state;
  nppstats_cuda_buffer_clear(job->engine, &job->pinned);
  nppstats_staging_clear(&job->staging);
  nppstats_scales_clear(&job->scales);
  g_array_unref(job->planes);
  g_array_unref(job->tiles);
  g_array_unref(job->spare_tiles);
  g_array_unref(job->tile_totals);
  g_array_unref(job->totals);
  g_free(job);
}

/* A table that changes is read from pinned memory, which spares a copy. One that comes again, as a
 * grid's does, moves to the device. */
static gboolean share_tiles(Job *job, Schedule *schedule, Tile *table, GError **error) {
  Engine *engine = job->engine;
  GArray *last = engine->last_tiles;
  const Tile *tiles = ITEMS(job->tiles, Tile);
  bool repeats =
      last->len == job->tiles->len && memcmp(last->data, tiles, last->len * sizeof(Tile)) == 0;
  if (repeats && engine->tile_table_is_current) {
    schedule->launch.tile_table = (uintptr_t)engine->tile_table.data;
    return TRUE;
  }

  for (const Tile *tile = tiles, *end = tiles + job->tiles->len; tile < end; tile++) {
    uint32_t blocks = tile->parts * tile->windows;
    if (blocks >= INLINE_TILE_BLOCKS &&
        find_inline_tile(&schedule->launch, tile->first_block) < INLINE_TILES)
      continue;
    for (uint32_t block = 0; block < blocks; block++)
      table[tile->first_block + block] = *tile;
  }
  schedule->launch.tile_table = (uintptr_t)table;
  size_t bytes = schedule->grid.blocks * sizeof(Tile);
  engine->tile_table_is_current = false;
  if (!repeats) {
    g_array_unref(last);
    engine->last_tiles = g_array_ref(job->tiles);
    return TRUE;
  }
  engine->tile_table_is_current =
      nppstats_cuda_buffer_reserve(engine, &engine->tile_table, bytes, error) &&
      CUDA(error, cuMemcpyHtoDAsync, (uintptr_t)engine->tile_table.data, table, bytes,
           engine->stream);
  return engine->tile_table_is_current;
}

static size_t whole_lines(size_t bytes) {
  return (bytes + 127) / 128 * 128;
}

/* Gives the launch the addresses of its buffers and tables. */
static gboolean attach_memory(Job *job, const Plan *plan, Schedule *schedule, GError **error) {
  Engine *engine = job->engine;
  Launch *launch = &schedule->launch;
  size_t plane_bytes = job->planes->len > INLINE_PLANES ? job->planes->len * sizeof(Plane) : 0;
  size_t tile_bytes = job->tiles->len > INLINE_TILES ? schedule->grid.blocks * sizeof(Tile) : 0;
  size_t bins_at = whole_lines(schedule->result_slots * sizeof(Slot));
  size_t cells_at = bins_at + whole_lines(plan->n_bins * sizeof(uint32_t));
  size_t planes_at = cells_at + whole_lines(plan->n_cell_totals * sizeof(uint64_t));
  size_t tiles_at = planes_at + whole_lines(plane_bytes);
  if (!nppstats_cuda_buffer_reserve(engine, &job->pinned, tiles_at + tile_bytes, error) ||
      !nppstats_cuda_buffer_reserve(engine, &engine->bins, plan->n_bins * sizeof(uint32_t),
                                    error) ||
      !nppstats_cuda_buffer_reserve(engine, &engine->scratch,
                                    schedule->scratch_slots * sizeof(Slot), error))
    return FALSE;

  char *pinned = job->pinned.data;
  launch->results = (uintptr_t)pinned;
  launch->scratch = (uintptr_t)engine->scratch.data;
  launch->cells = (uintptr_t)pinned + cells_at;
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    size_t offset = plan->bin_offset[channel] * sizeof(uint32_t);
    launch->bins[channel].counts = (uintptr_t)engine->bins.data + offset;
    launch->bins[channel].results = (uintptr_t)pinned + bins_at + offset;
  }
  job->results.bins = (void *)(pinned + bins_at);
  job->results.cell_totals = (void *)(pinned + cells_at);
  if (plane_bytes)
    launch->plane_table = (uintptr_t)memcpy(pinned + planes_at, job->planes->data, plane_bytes);
  return !tile_bytes || share_tiles(job, schedule, (Tile *)(void *)(pinned + tiles_at), error);
}

/* `tiled` is the plan without its maps of MS-SSIM. */
static gboolean queue(Job *job, const Plan *plan, const Plan *tiled, GError **error) {
  Engine *engine = job->engine;
  Plane *planes = ITEMS(job->planes, Plane);
  for (size_t i = 0; i < plan->request.n_images; i++)
    planes[i] = nppstats_plane_of(&plan->request.images[i], plan->request.measure);
  for (size_t i = 0; i < tiled->n_tasks; i++)
    ITEMS(job->tile_totals, size_t)[i] = tiled->tasks[i].totals;

  Schedule schedule;
  bool reads_host = false;
  nppstats_schedule_begin(&schedule, plan);
  if (!nppstats_stage(&job->staging, engine, plan, &schedule, planes, &reads_host, error))
    return FALSE;
  nppstats_schedule_tiles(&schedule, tiled, engine->gpu, planes, ITEMS(job->tiles, Tile));
  if (reads_host)
    schedule.launch.prefetch_spacing = 0;
  size_t tile_slots = schedule.result_slots;
  schedule.result_slots += nppstats_scales_count_slots(&job->scales);
  if (!attach_memory(job, plan, &schedule, error) ||
      (tiled->n_tasks &&
       !nppstats_launch(engine->gpu, &schedule.grid, &schedule.launch, engine->stream, error)))
    return FALSE;
  job->launch = schedule.launch;
  job->spin_microseconds = SPIN_MICROSECONDS + job->staging.bytes / SPIN_BYTES_PER_MICROSECOND +
                           schedule.bytes / SPIN_DEVICE_BYTES_PER_MICROSECOND +
                           job->scales.n_samples / SPIN_SCALE_SAMPLES_PER_MICROSECOND;
  return nppstats_scales_queue(&job->scales, engine, plan, planes, &job->launch,
                               (Slot *)job->pinned.data + tile_slots, error);
}

gboolean nppstats_cuda_submit(void *state, const Plan *plan, GError **error) {
  Job *job = state;
  job->collected_tiles = 0;
  job->collected_windows = 0;
  if (job->tiles == job->engine->last_tiles) {
    job->tiles = job->spare_tiles;
    job->spare_tiles = job->engine->last_tiles;
  }
  const Plan *tiled = nppstats_scales_set_aside(&job->scales, plan);
  g_array_set_size(job->planes, plan->request.n_images);
  g_array_set_size(job->tiles, tiled->n_tasks);
  g_array_set_size(job->tile_totals, tiled->n_tasks);
  g_array_set_size(job->totals, plan->n_totals);
  job->results.totals = ITEMS(job->totals, RawTotals);
  if (plan->n_tasks == 0)
    return TRUE;
  if (!CUDA(error, cuCtxPushCurrent, job->engine->context))
    return FALSE;
  gboolean is_queued =
      nppstats_cuda_check_answers(job->engine, error) && queue(job, plan, tiled, error);
  /* Uploads already queued still read the caller's memory. */
  if (!is_queued)
    nppstats_cuda_drain(job->engine, NULL);
  nppstats_leave_context();
  return is_queued;
}

static bool collect_totals(const Job *job, size_t index, const Slot *slot) {
  const Tile *tile = &ITEMS(job->tiles, Tile)[index];
  RawTotals *totals = &ITEMS(job->totals, RawTotals)[ITEMS(job->tile_totals, size_t)[index]];
  const uint64_t tag = job->launch.tag;
  G_STATIC_ASSERT(sizeof(RawTotals) == RAW_WORDS * sizeof(uint64_t));
  uint64_t *words = (uint64_t *)(void *)totals;
  for (uint64_t rows = tile->words; rows; rows &= rows - 1) {
    if (!take_slot(slot++, tag, &words[__builtin_ctzll(rows)]))
      return false;
  }
  for (size_t channel = ITEMS(job->planes, Plane)[tile->plane].channels - 1; channel > 0; channel--)
    totals[channel].word[RAW_COUNT] = totals[0].word[RAW_COUNT];
  return true;
}

/* Puts them where a table's cells would have arrived. The channels have the same windows. */
static bool collect_one_cell(const Job *job, const Tile *tile, const Slot *slots) {
  uint64_t *totals = (uint64_t *)(uintptr_t)job->launch.cells + tile->bins;
  for (unsigned word = 1; word < tile->n_words; word++, totals += SSIM_WORDS) {
    if (!take_slot(slots, job->launch.tag, &totals[SSIM_WINDOWS]) ||
        !take_slot(slots + word, job->launch.tag, &totals[SSIM_SCORES]))
      return false;
  }
  return true;
}

/* Puts them where packed bins would have arrived. */
static bool collect_bins(const Job *job, const Tile *tile, const Slot *slots) {
  const uint64_t tag = job->launch.tag;
  unsigned channels = ITEMS(job->planes, Plane)[tile->plane].measured_channels;
  for (; channels; channels &= channels - 1) {
    size_t channel = __builtin_ctz(channels);
    uint32_t count = job->launch.bins[channel].count;
    uint32_t *bins = (uint32_t *)(uintptr_t)job->launch.bins[channel].results + tile->bins;
    const Slot *slot = slots + channel * BIN_SLOTS;
    for (uint32_t bin = 0; bin < count; bin += 2) {
      uint64_t pair = 0;
      __builtin_prefetch(slot + BIN_SLOTS);
      if (!take_slot(slot++, tag, &pair))
        return false;
      bins[bin] = (uint32_t)pair;
      if (bin + 1 < count)
        bins[bin + 1] = pair >> 32;
    }
  }
  return true;
}

/* False if some of the tile's results have yet to arrive. */
static bool collect_tile(Job *job, size_t index) {
  enum {
    SLOTS_AHEAD = 128,
    LINE_SLOTS = 4
  };
  const Tile *tile = &ITEMS(job->tiles, Tile)[index];
  const Slot *slots = (const Slot *)job->pinned.data + tile->results;
  for (unsigned ahead = SLOTS_AHEAD; ahead < SLOTS_AHEAD + 3 * LINE_SLOTS; ahead += LINE_SLOTS)
    __builtin_prefetch(slots + ahead, 0, 2);
  uint64_t count = 0;
  for (; job->collected_windows + 1 < tile->windows; job->collected_windows++) {
    const Slot *later = slots + tile->n_words + job->collected_windows;
    if (!take_slot(later, job->launch.tag, &count))
      return false;
  }
  if (tile->flags & TILE_IS_MAP ? !take_slot(slots, job->launch.tag, &count)
                                : !collect_totals(job, index, slots))
    return false;
  if ((tile->flags & TILE_IS_ONE_CELL) && !collect_one_cell(job, tile, slots))
    return false;
  if (sends_bins_in_slots(&job->launch, tile) && !collect_bins(job, tile, slots + tile->n_words))
    return false;
  job->collected_windows = 0;
  return true;
}

/* Whether the results of the first tasks have come. Those of MS-SSIM come after all others. */
static bool have_come(Job *job, size_t n_tasks) {
  size_t n_tiles = job->scales.n_channels ? job->tiles->len : MIN(n_tasks, job->tiles->len);
  while (job->collected_tiles < n_tiles && collect_tile(job, job->collected_tiles))
    job->collected_tiles++;
  return job->collected_tiles >= n_tiles && nppstats_scales_collect(&job->scales);
}

gboolean nppstats_cuda_is_ready(void *state) {
  return have_come(state, ALL_TASKS);
}

/* A launch that failed writes nothing more, and only the stream can tell. */
static gboolean may_still_finish(Job *job, GError **error) {
  CUresult status = nppstats_driver.cuStreamQuery(job->engine->stream);
  if (status == CUDA_ERROR_NOT_READY)
    return TRUE;
  if (!nppstats_driver_check(status, "cuStreamQuery", error))
    return FALSE;
  return nppstats_cuda_is_ready(job) ||
         REFUSE(error, CUDA, "cuLaunchKernelEx: the kernel ended without its results");
}

/* Returns whether the results came meanwhile. One slow wait may be chance, so it takes two to stop
 * the spinning. */
static bool spin(Job *job, size_t n_tasks, gint64 start) {
  unsigned *slow_waits = &job->engine->slow_waits;
  if (*slow_waits < 2 || *slow_waits % SPIN_PROBE_INTERVAL == 0) {
    gint64 end = start + (gint64)MIN(job->spin_microseconds, MAX_SPIN_MICROSECONDS);
    while (g_get_monotonic_time() < end) {
      if (have_come(job, n_tasks)) {
        *slow_waits = 0;
        return true;
      }
    }
  }
  ++*slow_waits;
  return false;
}

static gboolean sleep_until_ready(Job *job, size_t n_tasks, gint64 start, GError **error) {
  while (!have_come(job, n_tasks)) {
    bool is_long = g_get_monotonic_time() - start > QUERY_AFTER_MICROSECONDS;
    if ((is_long && !may_still_finish(job, error)) || !nppstats_cuda_nap(job->engine, start, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean await_results(Job *job, size_t n_tasks, GError **error) {
  if (have_come(job, n_tasks))
    return TRUE;
  gint64 start = g_get_monotonic_time();
  if (spin(job, n_tasks, start))
    return TRUE;
  gboolean has_context = CUDA(error, cuCtxPushCurrent, job->engine->context);
  gboolean is_ready = has_context && sleep_until_ready(job, n_tasks, start, error);
  /* The caller takes its memory back, whatever the outcome. */
  if (!is_ready)
    nppstats_cuda_drain(job->engine, NULL);
  if (has_context)
    nppstats_leave_context();
  return is_ready;
}

gboolean nppstats_cuda_wait(void *state, size_t n_tasks, RawResults *results, GError **error) {
  Job *job = state;
  *results = job->results;
  return await_results(job, n_tasks, error);
}
