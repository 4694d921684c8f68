#include "cuda/scales.h"

#include "cuda/scales-launch.h"

/* One channel of one map. */
typedef struct {
  const Slot *slots;
  uint64_t tag;
  uint64_t *totals;
} Awaited;

void nppstats_scales_init(Scales *scales) {
  *scales = (Scales){.tiled_tasks = g_array_new(FALSE, FALSE, sizeof(Task)),
                     .awaited = g_array_new(FALSE, FALSE, sizeof(Awaited))};
}

void nppstats_scales_clear(Scales *scales) {
  g_array_unref(scales->tiled_tasks);
  g_array_unref(scales->awaited);
}

static bool has_scales(const Task *task) {
  return task->map && task->map->operation == NPPSTATS_MAP_MS_SSIM;
}

const Plan *nppstats_scales_set_aside(Scales *scales, const Plan *plan) {
  const Task *end = plan->tasks + plan->n_tasks;
  scales->n_channels = scales->n_samples = scales->collected = 0;
  for (const Task *task = plan->tasks; plan->n_cell_totals && task < end; task++)
    scales->n_channels += has_scales(task) ? __builtin_popcount(task->map->channels) : 0;
  if (scales->n_channels == 0)
    return plan;

  g_array_set_size(scales->awaited, 0);
  g_array_set_size(scales->tiled_tasks, 0);
  for (const Task *task = plan->tasks; task < end; task++) {
    if (has_scales(task))
      scales->n_samples += task->width * task->height * __builtin_popcount(task->map->channels);
    else
      g_array_append_vals(scales->tiled_tasks, task, 1);
  }
  scales->tiled = *plan;
  scales->tiled.tasks = (const Task *)(void *)scales->tiled_tasks->data;
  scales->tiled.n_tasks = scales->tiled_tasks->len;
  return &scales->tiled;
}

size_t nppstats_scales_count_slots(const Scales *scales) {
  return scales->n_channels * SCALE_SLOTS;
}

/* Returns the address after the last. */
static uint64_t place_scales(ScalePlace *places, const Task *task, uint64_t address) {
  enum {
    LINE = 128
  };
  for (unsigned scale = 0; scale < NPPSTATS_SCALES; scale++) {
    ScalePlace *place = &places[scale];
    place->width = length_at_scale(task->width, scale);
    place->height = length_at_scale(task->height, scale);
    place->blocks_across = divide_up(place->width, SCALE_COLUMNS);
    place->blocks = place->blocks_across * divide_up(place->height, SCALE_ROWS);
    place->totals = address;
    place->samples =
        address + divide_up(sizeof(uint32_t[SCALE_WORDS]) * place->blocks, LINE) * LINE;
    size_t bytes = scale ? sizeof(float[2]) * place->width * place->height : 0;
    address = place->samples + divide_up(bytes, LINE) * LINE;
  }
  return address;
}

static Plane plane_from_corner(Plane plane, const Task *task, unsigned sample_bytes) {
  for (unsigned i = ROWS_PIXELS; i <= ROWS_MASK; i++) {
    Rows *rows = &plane.rows[i];
    size_t pixel_bytes = i == ROWS_MASK ? 1 : sample_bytes * plane.channels;
    if (rows->address)
      rows->address += task->y * (uint64_t)rows->stride + task->x * pixel_bytes;
  }
  return plane;
}

static gboolean launch_channel(Engine *engine, ScalesLaunch *launch, GError **error) {
  for (launch->scale = 0; launch->scale <= NPPSTATS_SCALES; launch->scale++) {
    bool adds_up = launch->scale == NPPSTATS_SCALES;
    const Grid grid = {SCALES_KERNEL,
                       adds_up ? NPPSTATS_SCALES : launch->scales[launch->scale].blocks,
                       SCALE_THREADS};
    if (!nppstats_launch_kernel(engine->gpu, &grid, launch, engine->stream, error))
      return FALSE;
  }
  return TRUE;
}

gboolean nppstats_scales_queue(Scales *scales, Engine *engine, const Plan *plan,
                               const Plane *planes, const Launch *launch, const Slot *slots,
                               GError **error) {
  const NppStatsRequest *request = &plan->request;
  for (size_t i = 0; scales->n_channels && i < plan->n_tasks; i++) {
    const Task *task = &plan->tasks[i];
    if (!has_scales(task))
      continue;
    ScalesLaunch own = {.sample_bytes = nppstats_sample_type(request->type)->size,
                        .unit = to_eight_bits(request->depth),
                        .decoding = launch->decoding};
    own.plane = plane_from_corner(planes[task->image - request->images], task, own.sample_bytes);
    if (!nppstats_cuda_buffer_reserve(engine, &engine->scales, place_scales(own.scales, task, 0),
                                      error))
      return FALSE;
    place_scales(own.scales, task, (uintptr_t)engine->scales.data);
    for (unsigned channels = task->map->channels; channels; channels &= channels - 1) {
      own.channel = __builtin_ctz(channels);
      const Awaited awaited = {
          slots + (size_t)scales->awaited->len * SCALE_SLOTS, nppstats_next_tag(),
          (uint64_t *)(uintptr_t)launch->cells + map_array(task->map, own.channel, 0)};
      g_array_append_val(scales->awaited, awaited);
      own.tag = awaited.tag;
      own.results = (uintptr_t)awaited.slots;
      if (!launch_channel(engine, &own, error))
        return FALSE;
    }
  }
  return TRUE;
}

bool nppstats_scales_collect(Scales *scales) {
  for (; scales->collected < scales->n_channels; scales->collected++) {
    const Awaited *awaited = &g_array_index(scales->awaited, Awaited, scales->collected);
    for (size_t i = 0; i < SCALE_SLOTS; i++) {
      if (!take_slot(&awaited->slots[i], awaited->tag, &awaited->totals[i]))
        return false;
    }
  }
  return true;
}
