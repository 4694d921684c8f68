#include "core/maps.h"

#include "core/check.h"
#include "core/similarity.h"

G_STATIC_ASSERT((uint64_t)NPPSTATS_MAX_MAP_SIDE *NPPSTATS_MAX_MAP_LINES <= UINT32_MAX);
G_STATIC_ASSERT(NPPSTATS_MAX_MAP_SIDE <= UINT16_MAX); /* Axis.length */
G_STATIC_ASSERT((int)STEP_WORDS <= CELL_WORDS);

enum {
  MAX_SHIFT = 2
};

typedef struct {
  size_t field;            /* of NppStatsCells */
  NppStatsMeasure measure; /* the flag that asks for it; 0 where it always comes */
} CellWord;

#define WORD(field, flag)                                                                          \
  { offsetof(NppStatsCells, field), NPPSTATS_MEASURE_##flag }
#define COUNT_WORD(field)                                                                          \
  { offsetof(NppStatsCells, field) }

/* An operation may read neighbours of a cell, anywhere within its map. It also has a row in
 * cpu/reference.c and in cpu/tasks.c, and code in cuda/device/. */
static const struct {
  NppStatsMeasure implies; /* what it measures even if the request does not */
  unsigned n_words;
  CellWord words[CELL_WORDS];
  unsigned least_side; /* in samples, below which all its totals are 0 */
} operations[] = {
    [NPPSTATS_MAP_MOMENTS] = {0,
                              RAW_WORDS,
                              {COUNT_WORD(count), WORD(sum, SUM), WORD(squares, SQUARES),
                               WORD(min, RANGE), WORD(max, RANGE), WORD(diff_sum, DIFF_SUM),
                               WORD(diff_squares, DIFF_SQUARES), WORD(diff_max, DIFF_MAX)}},
    [NPPSTATS_MAP_GRADIENT] = {NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_SQUARES,
                               STEP_WORDS,
                               {COUNT_WORD(x_steps.count), WORD(x_steps.sum, SUM),
                                WORD(x_steps.squares, SQUARES), COUNT_WORD(y_steps.count),
                                WORD(y_steps.sum, SUM), WORD(y_steps.squares, SQUARES)}},
    [NPPSTATS_MAP_SSIM] = {0,
                           SSIM_WORDS,
                           {COUNT_WORD(windows), COUNT_WORD(ssim)},
                           NPPSTATS_MIN_SSIM_SIDE},
    [NPPSTATS_MAP_MS_SSIM] = {0,
                              SCALE_WORDS,
                              {COUNT_WORD(windows), COUNT_WORD(luminance), COUNT_WORD(contrast),
                               COUNT_WORD(structure)},
                              NPPSTATS_MIN_MS_SSIM_SIDE},
};

/* Whether `length` pixels from `first` lie within those that `samples` cover. */
static bool fits(size_t first, size_t length, size_t samples, unsigned shift) {
  size_t pixels = samples > SIZE_MAX >> shift ? SIZE_MAX : samples << shift;
  return first <= pixels && length <= pixels - first;
}

static gboolean check_map(const NppStatsImage *image, size_t index, GError **error) {
  const NppStatsMap *map = &image->maps[index];
  if (map->operation >= G_N_ELEMENTS(operations))
    return REFUSE(error, UNSUPPORTED, "%d is not a map operation", map->operation);
  if (map->x_shift > MAX_SHIFT || map->y_shift > MAX_SHIFT)
    return REFUSE(error, UNSUPPORTED, "a map's shifts are 0 to %d, not %u and %u", MAX_SHIFT,
                  map->x_shift, map->y_shift);
  if (map->operation != NPPSTATS_MAP_MS_SSIM &&
      (MIN(map->columns, map->rows) < 1 || MAX(map->columns, map->rows) > NPPSTATS_MAX_MAP_LINES))
    return REFUSE(error, SIZE, "a map has 1 to %d columns and rows, not %ux%u",
                  NPPSTATS_MAX_MAP_LINES, map->columns, map->rows);
  if (!fits(map->x, map->width, image->width, map->x_shift) ||
      !fits(map->y, map->height, image->height, map->y_shift))
    return REFUSE(error, SIZE, "map %zu, %zux%zu at (%zu,%zu), is outside its %zux%zu image", index,
                  map->width, map->height, map->x, map->y, image->width << map->x_shift,
                  image->height << map->y_shift);
  if (MAX(map->width, map->height) > NPPSTATS_MAX_MAP_SIDE)
    return REFUSE(error, SIZE, "a map of %zux%zu pixels is past the limit of %d a side", map->width,
                  map->height, NPPSTATS_MAX_MAP_SIDE);
  return TRUE;
}

gboolean nppstats_check_maps(const NppStatsRequest *request, const NppStatsImage *image,
                             GError **error) {
  if (image->n_maps == 0)
    return TRUE;
  if (!image->maps)
    return REFUSE(error, NULL, "the maps pointer is NULL");
  if (request->type != NPPSTATS_U8 && request->type != NPPSTATS_U16)
    return REFUSE(error, UNSUPPORTED, "maps are for U8 and U16, not %s samples",
                  nppstats_sample_type(request->type)->name);
  for (size_t i = 0; i < image->n_maps; i++) {
    if (!check_map(image, i, error))
      return FALSE;
  }
  return TRUE;
}

static Axis axis_of(size_t first, size_t length, unsigned cells, unsigned shift) {
  return (Axis){cells, length, first & ((1U << shift) - 1), shift};
}

static size_t samples_along(Axis axis) {
  axis.cells = 1;
  Span whole = cell_span(axis, 0);
  return whole.end - whole.first;
}

Task nppstats_plan_map(Plan *plan, const NppStatsImage *image, const NppStatsMap *map,
                       MapPlan *planned) {
  bool has_scales = map->operation == NPPSTATS_MAP_MS_SSIM;
  *planned = (MapPlan){
      .operation = map->operation,
      .across =
          axis_of(map->x, map->width, has_scales ? NPPSTATS_SCALES : map->columns, map->x_shift),
      .down = axis_of(map->y, map->height, has_scales ? 1 : map->rows, map->y_shift),
      .channels = nppstats_measured_channels(image),
      .first_total = plan->n_cell_totals,
  };
  NppStatsMeasure wanted =
      (plan->request.measure | operations[map->operation].implies) & ~map->omit;
  NppStatsMeasure measure = 0;
  for (unsigned word = 0; word < operations[map->operation].n_words; word++) {
    NppStatsMeasure flag = operations[map->operation].words[word].measure;
    planned->words |= (flag & ~wanted ? 0 : 1U) << word;
    measure |= flag & wanted;
  }
  plan->n_cell_totals += map_arrays(planned) * map_cells(planned);
  size_t width = samples_along(planned->across);
  size_t height = samples_along(planned->down);
  return (Task){
      .image = image,
      .x = map->x >> map->x_shift,
      .y = map->y >> map->y_shift,
      .width = MIN(width, height) < operations[map->operation].least_side ? 0 : width,
      .height = height,
      .measure = measure,
      .map = planned,
  };
}

const uint64_t **nppstats_cell_array(NppStatsCells *cells, NppStatsMapOperation operation,
                                     unsigned word) {
  return G_STRUCT_MEMBER_P(cells, operations[operation].words[word].field);
}

void nppstats_find_cells(const MapPlan *map, const uint64_t *totals, unsigned channel,
                         NppStatsCells *cells) {
  *cells = (NppStatsCells){.n_cells = map_cells(map)};
  if (!(map->channels >> channel & 1))
    return;
  totals += map_array(map, channel, 0);
  for (unsigned words = map->words; words; words &= words - 1, totals += cells->n_cells)
    *nppstats_cell_array(cells, map->operation, __builtin_ctz(words)) = totals;
}
