#include "core/layout.h"

#include "core/check.h"
#include "core/maps.h"
#include "core/results.h"

typedef struct {
  size_t first_area, n_areas;
  size_t cells; /* areas 1 to `cells` tile area 0, whose totals are pooled from theirs */
  unsigned channels, measured_channels;
  size_t first_map, n_maps;
} ImageLayout;

typedef struct {
  NppStatsMeasure measure;
  NppStatsMeasure from_bins; /* the part of it that is worked out from the bins */
  bool has_task;
  size_t totals, bins;
} AreaLayout;

typedef struct {
  MapPlan plan;
  bool has_task;
  NppStatsCells channels[NPPSTATS_MAX_CHANNELS];
} MapLayout;

/* The bins of an empty area. Never written, so its pages cost nothing. */
static uint32_t empty_bins[NPPSTATS_MAX_BINS];

void nppstats_layout_init(Layout *layout) {
  *layout = (Layout){
      .tasks = g_array_new(FALSE, FALSE, sizeof(Task)),
      .images = g_array_new(FALSE, FALSE, sizeof(ImageLayout)),
      .areas = g_array_new(FALSE, FALSE, sizeof(AreaLayout)),
      .totals = g_array_new(FALSE, FALSE, sizeof(NppStatsTotals)),
      .maps = g_array_new(FALSE, FALSE, sizeof(MapLayout)),
      .zeros = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
  };
}

void nppstats_layout_clear(Layout *layout) {
  g_array_unref(layout->tasks);
  g_array_unref(layout->images);
  g_array_unref(layout->areas);
  g_array_unref(layout->totals);
  g_array_unref(layout->maps);
  g_array_unref(layout->zeros);
}

/* How many areas after the first cover it exactly, row by row, with all of its totals; or 0. */
static size_t count_cells(const NppStatsImage *image, NppStatsMeasure measure) {
  if (image->n_areas < 2)
    return 0;
  const NppStatsArea *whole = &image->areas[0];
  NppStatsMeasure needed = measure & ~whole->omit & ~NPPSTATS_MEASURE_BINS;
  size_t x = whole->x;
  size_t y = whole->y;
  for (size_t i = 1; i < image->n_areas; i++) {
    const NppStatsArea *cell = &image->areas[i];
    bool continues_row = x != whole->x;
    if (cell->x != x || cell->y != y || (cell->omit & needed) ||
        (continues_row && cell->height != cell[-1].height))
      return 0;
    x += cell->width;
    if (x == whole->x + whole->width) {
      x = whole->x;
      y += cell->height;
      if (y == whole->y + whole->height)
        return i;
    }
  }
  return 0;
}

/* Bins of one value each hold the sum, squares and range too. Reading them there is quicker for the
 * host than gathering them is for a backend, while there are few bins and many more pixels. */
static NppStatsMeasure measure_from_bins(const Plan *plan, const Task *task) {
  enum {
    MOST_BINS = 4096,
    PIXELS_PER_BIN = 64
  };
  if (!(task->measure & NPPSTATS_MEASURE_BINS) || plan->request.depth > 16)
    return 0;
  uint32_t values = 1U << plan->request.depth;
  if (values > MOST_BINS || task->width * task->height < (size_t)PIXELS_PER_BIN * values)
    return 0;
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    const NppStatsBins *bins = &plan->request.bins[channel];
    if (bins->count && (bins->count != values || bins->levels.data || bins->lower != 0 ||
                        bins->upper != (int32_t)values))
      return 0;
  }
  return nppstats_sample_type(plan->request.type)->is_signed
             ? 0
             : task->measure & NPPSTATS_MEASURE_VALUES;
}

/* Where the next task, area and map go. The arrays are sized beforehand. */
typedef struct {
  Task *task;
  AreaLayout *area;
  MapLayout *map;
} Cursor;

static void plan_image(Plan *plan, const NppStatsImage *image, const ImageLayout *placed,
                       Cursor *next) {
  const NppStatsArea whole = {.width = image->width, .height = image->height};
  bool copy_wanted = image->copy && image->width && image->height;
  bool cells_copy = false;
  for (size_t i = 0; i < placed->n_areas; i++) {
    const NppStatsArea *area = image->n_areas ? &image->areas[i] : &whole;
    NppStatsMeasure measure = plan->request.measure & ~area->omit;
    bool pooled = i == 0 && placed->cells;
    Task *task = next->task;
    *task = (Task){
        .image = image,
        .x = area->x,
        .y = area->y,
        .width = area->width,
        .height = area->height,
        .measure = pooled ? measure & NPPSTATS_MEASURE_BINS : measure,
        .copy = false,
        .totals = plan->n_totals,
        .bins = plan->n_bins,
    };
    bool has_work = placed->measured_channels && (!pooled || task->measure);
    /* The first area to cover the image copies it. One with no work leaves that to its cells. */
    if (copy_wanted && area->width == image->width && area->height == image->height) {
      copy_wanted = false;
      cells_copy = pooled && !has_work;
      task->copy = !cells_copy;
    }
    task->copy |= cells_copy && i > 0 && i <= placed->cells;
    bool has_task = area->width && area->height && (has_work || task->copy);
    NppStatsMeasure from_bins = measure_from_bins(plan, task);
    task->measure &= ~from_bins;
    *next->area++ = (AreaLayout){measure, from_bins, has_task, task->totals, task->bins};
    plan->n_totals += image->channels;
    if (!has_task)
      continue;
    next->task++;
    if (measure & NPPSTATS_MEASURE_BINS)
      plan->n_bins += plan->bin_offset[image->channels];
  }
  if (copy_wanted) {
    *next->task++ = (Task){.image = image,
                           .width = image->width,
                           .height = image->height,
                           .copy = true,
                           .totals = plan->n_totals};
    plan->n_totals += image->channels;
  }
}

static void plan_maps(Plan *plan, const NppStatsImage *image, Cursor *next) {
  for (size_t i = 0; i < image->n_maps; i++) {
    MapLayout *map = next->map++;
    Task task = nppstats_plan_map(plan, image, &image->maps[i], &map->plan);
    map->has_task = task.width && task.height && map->plan.channels;
    if (map->has_task)
      *next->task++ = task;
  }
}

static gboolean check_result_sizes(const Plan *plan, GError **error) {
  if (plan->n_bins > NPPSTATS_MAX_REQUEST_BINS)
    return REFUSE(error, BIN_COUNT,
                  "the request's areas have %zu bins in all, past the limit of %d", plan->n_bins,
                  NPPSTATS_MAX_REQUEST_BINS);
  if (plan->n_cell_totals > NPPSTATS_MAX_CELL_TOTALS)
    return REFUSE(error, SIZE, "the request's maps have %zu totals in all, past the limit of %d",
                  plan->n_cell_totals, NPPSTATS_MAX_CELL_TOTALS);
  return TRUE;
}

gboolean nppstats_layout_plan(Layout *layout, Plan *plan, GError **error) {
  const NppStatsRequest *request = &plan->request;
  g_array_set_size(layout->images, request->n_images);
  ImageLayout *images = (ImageLayout *)(void *)layout->images->data;
  size_t n_areas = 0;
  size_t n_maps = 0;
  for (size_t i = 0; i < request->n_images; i++) {
    const NppStatsImage *image = &request->images[i];
    images[i] = (ImageLayout){n_areas,
                              MAX(image->n_areas, 1),
                              count_cells(image, request->measure),
                              image->channels,
                              nppstats_measured_channels(image),
                              n_maps,
                              image->n_maps};
    n_areas += images[i].n_areas;
    n_maps += image->n_maps;
  }

  g_array_set_size(layout->areas, n_areas);
  g_array_set_size(layout->maps, n_maps);
  g_array_set_size(layout->tasks, n_areas + n_maps + request->n_images);
  Cursor next = {(Task *)(void *)layout->tasks->data, (AreaLayout *)(void *)layout->areas->data,
                 (MapLayout *)(void *)layout->maps->data};
  plan->tasks = next.task;
  for (size_t i = 0; i < request->n_images; i++) {
    plan_image(plan, &request->images[i], &images[i], &next);
    plan_maps(plan, &request->images[i], &next);
  }
  plan->n_tasks = next.task - plan->tasks;
  if (!check_result_sizes(plan, error))
    return FALSE;

  g_array_set_size(layout->totals, plan->n_totals);
  layout->type = nppstats_sample_type(request->type);
  memcpy(layout->bin_offset, plan->bin_offset, sizeof layout->bin_offset);
  return TRUE;
}

/* Fewer than 2^32 samples below 2^12 cannot overflow 64 bits. */
static void read_values(RawTotals *raw, const uint32_t *bins, size_t n_bins) {
  uint64_t sum = 0;
  uint64_t squares = 0;
  for (uint64_t value = 0; value < n_bins; value++) {
    sum += value * bins[value];
    squares += value * value * bins[value];
  }
  size_t lowest = 0;
  size_t highest = n_bins - 1;
  while (lowest < highest && !bins[lowest])
    lowest++;
  while (lowest < highest && !bins[highest])
    highest--;
  raw->word[RAW_SUM].whole = sum;
  raw->word[RAW_SQUARES].whole = squares;
  raw->word[RAW_MIN].whole = lowest;
  raw->word[RAW_MAX].whole = highest;
}

static void collect_channel(Layout *layout, const ImageLayout *image, unsigned channel,
                            const RawResults *results) {
  static const RawTotals nothing;
  const AreaLayout *areas = &g_array_index(layout->areas, AreaLayout, image->first_area);
  NppStatsTotals *totals = &g_array_index(layout->totals, NppStatsTotals, channel);
  bool measured = image->measured_channels >> channel & 1;
  for (size_t i = 0; i < image->n_areas; i++) {
    bool was_read = measured && areas[i].has_task && (i > 0 || !image->cells);
    const RawTotals *raw = was_read ? &results->totals[areas[i].totals + channel] : &nothing;
    RawTotals completed;
    if (was_read && areas[i].from_bins) {
      const size_t *offset = &layout->bin_offset[channel];
      completed = *raw;
      read_values(&completed, results->bins + areas[i].bins + offset[0], offset[1] - offset[0]);
      raw = &completed;
    }
    nppstats_totals_from_raw(&totals[areas[i].totals], raw, layout->type, areas[i].measure);
    if (i > 0 && i <= image->cells)
      nppstats_totals_add(&totals[areas[0].totals], &totals[areas[i].totals]);
  }
  if (image->cells)
    nppstats_totals_keep(&totals[areas[0].totals], areas[0].measure);
}

static void collect_maps(Layout *layout, const uint64_t *totals) {
  for (size_t i = 0; i < layout->maps->len; i++) {
    MapLayout *map = &g_array_index(layout->maps, MapLayout, i);
    if (!map->has_task) {
      map->plan.first_total = 0;
      size_t needed = map_arrays(&map->plan) * map_cells(&map->plan);
      g_array_set_size(layout->zeros, MAX(layout->zeros->len, needed));
    }
  }
  /* Only now will the zeros stay where they are. */
  for (size_t i = 0; i < layout->maps->len; i++) {
    MapLayout *map = &g_array_index(layout->maps, MapLayout, i);
    const uint64_t *own = map->has_task ? totals : (void *)layout->zeros->data;
    for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++)
      nppstats_find_cells(&map->plan, own, channel, &map->channels[channel]);
  }
}

void nppstats_layout_collect(Layout *layout, const RawResults *results) {
  collect_maps(layout, results->cell_totals);
  for (size_t i = 0; i < layout->images->len; i++) {
    const ImageLayout *image = &g_array_index(layout->images, ImageLayout, i);
    for (unsigned channel = 0; channel < image->channels; channel++)
      collect_channel(layout, image, channel, results);
  }
}

static const AreaLayout *find_area(const Layout *layout, size_t image, size_t area,
                                   unsigned channel) {
  if (image >= layout->images->len)
    return NULL;
  const ImageLayout *placed = &g_array_index(layout->images, ImageLayout, image);
  if (area >= placed->n_areas || channel >= placed->channels)
    return NULL;
  return &g_array_index(layout->areas, AreaLayout, placed->first_area + area);
}

const NppStatsTotals *nppstats_layout_totals(const Layout *layout, size_t image, size_t area,
                                             unsigned channel) {
  const AreaLayout *found = find_area(layout, image, area, channel);
  return found ? &g_array_index(layout->totals, NppStatsTotals, found->totals + channel) : NULL;
}

const uint32_t *nppstats_layout_bins(const Layout *layout, const uint32_t *bins, size_t image,
                                     size_t area, unsigned channel) {
  const AreaLayout *found = find_area(layout, image, area, channel);
  if (!found || !(found->measure & NPPSTATS_MEASURE_BINS) ||
      !(g_array_index(layout->images, ImageLayout, image).measured_channels >> channel & 1))
    return NULL;
  return found->has_task ? bins + found->bins + layout->bin_offset[channel] : empty_bins;
}

const NppStatsCells *nppstats_layout_cells(const Layout *layout, size_t image, size_t map,
                                           unsigned channel) {
  if (image >= layout->images->len)
    return NULL;
  const ImageLayout *placed = &g_array_index(layout->images, ImageLayout, image);
  if (map >= placed->n_maps || channel >= placed->channels)
    return NULL;
  return &g_array_index(layout->maps, MapLayout, placed->first_map + map).channels[channel];
}
