#include "core/layout.h"

#include "core/check.h"
#include "core/maps.h"
#include "core/results.h"

typedef struct {
  size_t first_area, n_areas;
  size_t cells; /* areas 1 to `cells` tile area 0, whose totals are pooled from theirs */
  unsigned channels, measured_channels;
  size_t first_map, n_maps;
  size_t first_task;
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
      .columns = g_array_new(FALSE, FALSE, sizeof(RawTotals)),
      .maps = g_array_new(FALSE, FALSE, sizeof(MapLayout)),
      .zeros = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
  };
}

void nppstats_layout_clear(Layout *layout) {
  g_array_unref(layout->tasks);
  g_array_unref(layout->images);
  g_array_unref(layout->areas);
  g_array_unref(layout->totals);
  g_array_unref(layout->columns);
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
static NppStatsMeasure measure_from_bins(const Plan *plan, const NppStatsArea *area,
                                         NppStatsMeasure measure) {
  enum {
    MOST_BINS = 4096,
    PIXELS_PER_BIN = 64
  };
  if (!(measure & NPPSTATS_MEASURE_BINS) || plan->request.depth > 16)
    return 0;
  uint32_t values = 1U << plan->request.depth;
  if (values > MOST_BINS || area->width * area->height < (size_t)PIXELS_PER_BIN * values)
    return 0;
  for (unsigned channel = 0; channel < NPPSTATS_MAX_CHANNELS; channel++) {
    const NppStatsBins *bins = &plan->request.bins[channel];
    if (bins->count && (bins->count != values || bins->levels.data || bins->lower != 0 ||
                        bins->upper != (int32_t)values))
      return 0;
  }
  return nppstats_sample_type(plan->request.type)->is_signed ? 0
                                                             : measure & NPPSTATS_MEASURE_VALUES;
}

/* Where the next task, area and map go, and their results. The arrays are sized beforehand. */
typedef struct {
  Task *task;
  AreaLayout *area;
  MapLayout *map;
  size_t totals, bins;
} Cursor;

/* A pooled area leaves all but its bins to its cells. */
static inline void plan_area(const Plan *plan, const NppStatsImage *image, const NppStatsArea *area,
                             bool is_pooled, bool copies, Cursor *next) {
  NppStatsMeasure measure = plan->request.measure & ~area->omit;
  NppStatsMeasure own = is_pooled ? measure & NPPSTATS_MEASURE_BINS : measure;
  NppStatsMeasure from_bins = measure_from_bins(plan, area, own);
  bool has_work = nppstats_measured_channels(image) && (!is_pooled || own);
  bool has_task = area->width && area->height && (has_work || copies);
  *next->area++ = (AreaLayout){measure, from_bins, has_task, next->totals, next->bins};
  if (has_task) {
    *next->task++ =
        (Task){image,  area->x,      area->y,   area->width, area->height, own & ~from_bins,
               copies, next->totals, next->bins};
    next->bins += measure & NPPSTATS_MEASURE_BINS ? plan->bin_offset[image->channels] : 0;
  }
  next->totals += image->channels;
}

static void plan_image(const Plan *plan, const NppStatsImage *image, const ImageLayout *placed,
                       Cursor *next) {
  const NppStatsArea whole = {.width = image->width, .height = image->height};
  const NppStatsArea *areas = image->n_areas ? image->areas : &whole;
  const size_t n_areas = image->n_areas ? image->n_areas : 1;
  /* The first area to cover the image copies it. One with no work leaves that to its cells. */
  size_t first_copier = image->copy ? 0 : n_areas;
  while (first_copier < n_areas &&
         (areas[first_copier].width != whole.width || areas[first_copier].height != whole.height))
    first_copier++;
  bool cells_copy = first_copier == 0 && placed->cells &&
                    !(placed->measured_channels &&
                      (plan->request.measure & ~areas->omit & NPPSTATS_MEASURE_BINS));
  size_t copiers = cells_copy ? placed->cells : 1;
  first_copier += cells_copy;
  for (size_t i = 0; i < n_areas; i++)
    plan_area(plan, image, &areas[i], i == 0 && placed->cells, i - first_copier < copiers, next);
  if (image->copy && whole.width && whole.height && first_copier == n_areas) {
    *next->task++ = (Task){.image = image,
                           .width = image->width,
                           .height = image->height,
                           .copy = true,
                           .totals = next->totals};
    next->totals += image->channels;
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
    images[i].first_task = next.task - plan->tasks;
    plan_image(plan, &request->images[i], &images[i], &next);
    plan_maps(plan, &request->images[i], &next);
  }
  plan->n_tasks = next.task - plan->tasks;
  plan->n_totals = next.totals;
  plan->n_bins = next.bins;
  if (!check_result_sizes(plan, error))
    return FALSE;

  g_array_set_size(layout->totals, plan->n_totals);
  g_array_set_size(layout->columns, plan->n_totals);
  layout->measure = request->measure;
  layout->type = nppstats_sample_type(request->type);
  memcpy(layout->bin_offset, plan->bin_offset, sizeof layout->bin_offset);
  return TRUE;
}

/* Running sums from the top count a sample of value v once, v times and v (v + 1) / 2 times. Fewer
 * than 2^32 samples below 2^12 cannot overflow 64 bits. */
static void read_values(RawTotals *raw, const uint32_t *bins, size_t n_bins) {
  uint64_t above = 0;
  uint64_t sum = 0;
  uint64_t triangles = 0;
#pragma GCC unroll 4
  for (size_t value = n_bins - 1; value > 0; value--) {
    above += bins[value];
    sum += above;
    triangles += sum;
  }
  size_t lowest = 0;
  size_t highest = n_bins - 1;
  while (lowest < highest && !bins[lowest])
    lowest++;
  while (lowest < highest && !bins[highest])
    highest--;
  raw->word[RAW_SUM].whole = sum;
  raw->word[RAW_SQUARES].whole = 2 * triangles - sum;
  raw->word[RAW_MIN].whole = lowest;
  raw->word[RAW_MAX].whole = highest;
}

static const AreaLayout *areas_of(const Layout *layout, const ImageLayout *image) {
  return &g_array_index(layout->areas, AreaLayout, image->first_area);
}

static NppStatsTotals *convert(const Layout *layout, const AreaLayout *area, unsigned channel) {
  NppStatsTotals *totals = &g_array_index(layout->totals, NppStatsTotals, area->totals + channel);
  nppstats_totals_from_raw(totals, &layout->raw.totals[area->totals + channel], layout->type,
                           area->measure);
  return totals;
}

/* Gives every area all the raw totals of the request, with zeros for those that it lacks. */
static void complete_channel(Layout *layout, const ImageLayout *image, unsigned channel) {
  const AreaLayout *areas = areas_of(layout, image);
  RawTotals *raw = layout->raw.totals + channel;
  const size_t *offset = &layout->bin_offset[channel];
  bool is_measured = image->measured_channels >> channel & 1;
  const NppStatsMeasure words = layout->measure & ~NPPSTATS_MEASURE_BINS;
  for (const AreaLayout *area = areas, *end = areas + image->n_areas; area < end; area++) {
    RawTotals *own = &raw[area->totals];
    if (!is_measured || !area->has_task || !own->word[RAW_COUNT].whole)
      *own = (RawTotals){0};
    else if (area->from_bins)
      read_values(own, layout->raw.bins + area->bins + offset[0], offset[1] - offset[0]);
    for (RawWord word = RAW_SUM; (words & ~area->measure) && word < RAW_WORDS; word++)
      own->word[word].whole *= (area->measure & RAW_MEASURE(word)) != 0;
  }
  if (!image->cells)
    return;
  NppStatsTotals pool = {0};
  for (size_t cell = 1; cell <= image->cells; cell++)
    nppstats_totals_add(&pool, convert(layout, &areas[cell], channel));
  nppstats_totals_to_raw(&pool, areas[0].measure, &raw[areas[0].totals]);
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

size_t nppstats_layout_count_tasks(const Layout *layout, size_t n_images) {
  return n_images < layout->images->len
             ? g_array_index(layout->images, ImageLayout, n_images).first_task
             : ALL_TASKS;
}

void nppstats_layout_collect(Layout *layout, size_t n_images) {
  /* This only points to where their cells are, or will be. */
  if (layout->n_collected == 0)
    collect_maps(layout, layout->raw.cell_totals);
  for (; layout->n_collected < MIN(n_images, layout->images->len); layout->n_collected++) {
    const ImageLayout *image = &g_array_index(layout->images, ImageLayout, layout->n_collected);
    for (unsigned channel = 0; channel < image->channels; channel++)
      complete_channel(layout, image, channel);
  }
}

static const ImageLayout *find_image(const Layout *layout, size_t image, unsigned channel) {
  if (image >= layout->n_collected)
    return NULL;
  const ImageLayout *placed = &g_array_index(layout->images, ImageLayout, image);
  return channel < placed->channels ? placed : NULL;
}

const NppStatsTotals *nppstats_layout_totals(const Layout *layout, size_t image, size_t area,
                                             unsigned channel) {
  const ImageLayout *placed = find_image(layout, image, channel);
  return placed && area < placed->n_areas
             ? convert(layout, &areas_of(layout, placed)[area], channel)
             : NULL;
}

NppStatsCells nppstats_layout_columns(const Layout *layout, size_t image, unsigned channel) {
  const ImageLayout *placed = find_image(layout, image, channel);
  if (!placed || layout->type->size > 2 || layout->type->is_signed)
    return (NppStatsCells){0};
  const size_t first = areas_of(layout, placed)->totals;
  const size_t length = placed->n_areas;
  const size_t channels = placed->channels;
  const RawTotals *raw = &layout->raw.totals[first + channel];
  uint64_t *column = (void *)&g_array_index(layout->columns, RawTotals, first + channel * length);
  NppStatsCells cells = {length};
  for (RawWord word = RAW_COUNT; word < RAW_WORDS; word++, column += length) {
    if (RAW_MEASURE(word) & ~layout->measure)
      continue;
#pragma GCC unroll 4
    for (size_t i = 0; i < length; i++)
      column[i] = raw[i * channels].word[word].whole;
    *nppstats_cell_array(&cells, NPPSTATS_MAP_MOMENTS, word) = column;
  }
  return cells;
}

const uint32_t *nppstats_layout_bins(const Layout *layout, size_t image, size_t area,
                                     unsigned channel) {
  const ImageLayout *placed = find_image(layout, image, channel);
  if (!placed || area >= placed->n_areas || !(placed->measured_channels >> channel & 1))
    return NULL;
  const AreaLayout *found = &areas_of(layout, placed)[area];
  if (!(found->measure & NPPSTATS_MEASURE_BINS))
    return NULL;
  return found->has_task ? layout->raw.bins + found->bins + layout->bin_offset[channel]
                         : empty_bins;
}

const NppStatsCells *nppstats_layout_cells(const Layout *layout, size_t image, size_t map,
                                           unsigned channel) {
  const ImageLayout *placed = find_image(layout, image, channel);
  return placed && map < placed->n_maps
             ? &g_array_index(layout->maps, MapLayout, placed->first_map + map).channels[channel]
             : NULL;
}
