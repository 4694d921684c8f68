#include "cpu/tasks.h"

#include "cpu/blocks.h"
#include "cpu/maps.h"
#include "cpu/reference.h"
#include "cpu/runner.h"
#include "cpu/similarity.h"

#include <stdlib.h>

static bool are_side_by_side(const Task *left, const Task *right) {
  return left->image == right->image && left->x + left->width == right->x && left->y == right->y &&
         left->height == right->height && left->copy == right->copy;
}

static void run_task(const Runner *runner, const Task *task) {
  if (nppstats_task_begin(runner, task)) {
    nppstats_task_add_rows(runner, task, 0, task->height);
    nppstats_task_end(runner, task);
  }
}

static void copy_strip(const Runner *runner, const Task *first, const Task *last, size_t top,
                       size_t height) {
  const Block *image = &runner->image;
  size_t pixel_bytes = runner->format.pixel_bytes;
  copy_block(block_within(&(Block){image->pixels, .copy = image->copy}, pixel_bytes, first->x, top,
                          last->x + last->width - first->x, height),
             pixel_bytes);
}

static void run_strip(const Runner *runner, const Task *first, const Task *last, size_t top,
                      size_t height) {
  size_t pixel_bytes = runner->format.pixel_bytes;
  Block strip = block_within(&runner->image, pixel_bytes, 0, top, 0, height);
  double per_pixel = 1 / (double)strip.room;
  for (const Task *cell = first; cell <= last; cell++) {
    double before = (double)cell->x * per_pixel;
    double share = (double)cell->width * per_pixel;
    Block block = {rows_at(strip.pixels, cell->x * pixel_bytes, 0),
                   .mask = rows_at(strip.mask, cell->x, 0),
                   .width = cell->width,
                   .height = height,
                   .room = strip.room - cell->x,
                   .ahead.pixels = share_below(strip.pixels, height, before, share)};
    if (cell->measure & NPPSTATS_MEASURE_DIFF) {
      block.reference = rows_at(strip.reference, cell->x * pixel_bytes, 0);
      block.ahead.reference = share_below(strip.reference, height, before, share);
    }
    nppstats_run_blocks(runner, &block, cell->measure, runner->totals + cell->totals);
  }
}

/* Runs the task together with those beside it, as in a row of a grid, and gives the next one. */
static const Task *run_row(const Runner *runner, const Task *first, const Task *end) {
  const Task *last = first;
  while (last + 1 < end && are_side_by_side(last, last + 1) && !runner->is_too_narrow &&
         !((last[0].measure | last[1].measure) & NPPSTATS_MEASURE_BINS))
    last++;
  if (last == first) {
    run_task(runner, first);
    return first + 1;
  }

  for (const Task *cell = first; cell <= last; cell++)
    nppstats_start_totals(runner, runner->totals + cell->totals);
  size_t row_bytes = (last->x + last->width - first->x) * runner->format.pixel_bytes;
  size_t strips = MIN((first->height * row_bytes - 1) / STRIP_BYTES + 1, first->height);
  for (size_t i = 0; i < strips; i++) {
    size_t top = first->y + first->height * i / strips;
    size_t height = first->y + first->height * (i + 1) / strips - top;
    if (first->copy)
      copy_strip(runner, first, last, top, height);
    run_strip(runner, first, last, top, height);
  }
  return last + 1;
}

static const struct {
  MapScratchBytes *scratch_bytes;
  MapBegin *begin;
  MapRunStrip *run_strip;
  MapTakeOver *take_over; /* optional */
  MapPool *pool;
} map_operations[] = {
    [NPPSTATS_MAP_MOMENTS] = {nppstats_map_scratch_bytes, nppstats_map_begin,
                              nppstats_map_run_strip, nppstats_map_take_over, nppstats_map_pool},
    [NPPSTATS_MAP_GRADIENT] = {nppstats_map_scratch_bytes, nppstats_map_begin,
                               nppstats_map_run_strip},
    [NPPSTATS_MAP_SSIM] = {nppstats_ssim_scratch_bytes, nppstats_ssim_begin,
                           nppstats_ssim_run_strip, nppstats_ssim_take_over, nppstats_ssim_pool},
    [NPPSTATS_MAP_MS_SSIM] = {nppstats_scales_scratch_bytes, nppstats_scales_begin,
                              nppstats_scales_run_strip},
};

/* Tasks that go down an image together, so that its rows are read from memory once. */
typedef struct {
  MapRun maps[MAPS_IN_A_SWEEP];
  size_t n_maps;
  const Task *area; /* may be NULL */
  size_t area_rows; /* that are done */
} Sweep;

static size_t next_row_of(const MapRun *map) {
  return map->task->y + map->next_y;
}

static MapRun *hindmost_map(Sweep *sweep) {
  MapRun *hindmost = NULL;
  for (MapRun *map = sweep->maps; map < sweep->maps + sweep->n_maps; map++) {
    if (!nppstats_map_is_done(map) && (!hindmost || next_row_of(map) < next_row_of(hindmost)))
      hindmost = map;
  }
  return hindmost;
}

/* Takes the area up to a row of the image. Short of its end, it goes by whole patches. */
static void follow_with_area(const Runner *runner, Sweep *sweep, size_t row) {
  const Task *area = sweep->area;
  size_t rows = CLAMP(row, area->y, area->y + area->height) - area->y;
  if (rows < area->height)
    rows -= rows % PATCH_ROWS;
  size_t bytes = (rows - sweep->area_rows) * area->width * runner->format.pixel_bytes;
  if (rows > sweep->area_rows && (rows == area->height || bytes >= BLOCK_BYTES / 2)) {
    nppstats_task_add_rows(runner, area, sweep->area_rows, rows - sweep->area_rows);
    sweep->area_rows = rows;
  }
}

/* The maps lead, since they fetch a whole strip ahead while they do their arithmetic. */
static void go_down(const Runner *runner, Sweep *sweep) {
  if (sweep->area)
    nppstats_task_begin(runner, sweep->area);
  for (MapRun *map; (map = hindmost_map(sweep));) {
    if (sweep->area)
      follow_with_area(runner, sweep, next_row_of(map));
    map_operations[map->task->map->operation].run_strip(map);
  }
  if (sweep->area) {
    follow_with_area(runner, sweep, SIZE_MAX);
    nppstats_task_end(runner, sweep->area);
  }
}

static bool takes_over(MapRun *map, const Task *area) {
  const Task *task = map->task;
  MapTakeOver *take_over = map_operations[task->map->operation].take_over;
  return take_over && task->x == area->x && task->y == area->y && task->width == area->width &&
         task->height == area->height && take_over(map, area);
}

/* An area that takes its totals from a map is left with its bins and its copy. */
static void run_sweep(const Runner *runner, Sweep sweep) {
  MapRun *map = sweep.maps;
  while (sweep.area && map < sweep.maps + sweep.n_maps && !takes_over(map, sweep.area))
    map++;
  if (!sweep.area || map == sweep.maps + sweep.n_maps) {
    go_down(runner, &sweep);
    return;
  }
  Task rest = *sweep.area;
  rest.measure &= NPPSTATS_MEASURE_BINS;
  sweep.area = &rest;
  go_down(runner, &sweep);
  map_operations[map->task->map->operation].pool(map, runner->totals + rest.totals);
}

static void run_maps(const Runner *runner, const Task *area, const Task *task, const Task *end) {
  for (; task < end; area = NULL) {
    Sweep sweep = {.area = area};
    for (; task < end && sweep.n_maps < MAPS_IN_A_SWEEP; task++) {
      void *scratch = runner->map_scratch[sweep.n_maps].data;
      if (map_operations[task->map->operation].begin(&sweep.maps[sweep.n_maps], runner->kernels,
                                                     &runner->format, task, scratch,
                                                     runner->cell_totals))
        sweep.n_maps++;
      else
        nppstats_reference_map(runner->plan, task, runner->cell_totals);
    }
    run_sweep(runner, sweep);
  }
}

/* An image's tasks are its areas, perhaps a copy of the whole, and then its maps. */
static void run_image(const Runner *runner, const Task *first, const Task *end) {
  const Task *maps = end;
  while (maps > first && maps[-1].map)
    maps--;
  const Task *last = maps;
  const Task *with_maps = NULL;
  if (maps < end && maps > first && !runner->is_too_narrow)
    with_maps = last[-1].width * last[-1].height > first->width * first->height ? --last : first++;
  while (first < last)
    first = run_row(runner, first, last);
  run_maps(runner, with_maps, maps, end);
}

static void run_reference(const Runner *runner) {
  const Plan *plan = runner->plan;
  for (const Task *task = plan->tasks; task < plan->tasks + plan->n_tasks; task++) {
    if (task->map)
      nppstats_reference_map(plan, task, runner->cell_totals);
    else
      nppstats_reference_run(plan, task, runner->totals + task->totals, runner->bins + task->bins);
  }
}

void nppstats_scratch_clear(Scratch *scratch) {
  nppstats_histogram_clear(&scratch->histogram);
  for (size_t i = 0; i < MAPS_IN_A_SWEEP; i++)
    free(scratch->maps[i].data);
}

gboolean nppstats_scratch_prepare(Scratch *scratch, const Plan *plan, GError **error) {
  size_t n_maps = 0;
  size_t bytes = 0;
  for (size_t i = 0; i < plan->n_tasks && plan->n_cell_totals; i++) {
    const Task *task = &plan->tasks[i];
    if (task->map) {
      n_maps++;
      bytes = MAX(bytes, map_operations[task->map->operation].scratch_bytes(task));
    }
  }
  for (size_t i = 0; i < MIN(n_maps, MAPS_IN_A_SWEEP); i++) {
    if (!nppstats_buffer_reserve(&scratch->maps[i], bytes, error))
      return FALSE;
  }
  return !plan->n_bins || nppstats_histogram_prepare(&scratch->histogram, plan, error);
}

void nppstats_run_tasks(const Kernels *kernels, Scratch *scratch, const Plan *plan,
                        RawTotals *totals, uint32_t *bins, uint64_t *cell_totals) {
  Runner runner = {kernels,
                   &scratch->histogram,
                   scratch->maps,
                   plan,
                   nppstats_sample_type(plan->request.type),
                   totals,
                   bins,
                   cell_totals};
  if (!kernels) {
    run_reference(&runner);
    return;
  }
  for (size_t first = 0, end = 0; first < plan->n_tasks; first = end) {
    const NppStatsImage *image = plan->tasks[first].image;
    while (end < plan->n_tasks && plan->tasks[end].image == image)
      end++;
    nppstats_set_image(&runner, image);
    run_image(&runner, plan->tasks + first, plan->tasks + end);
  }
}
