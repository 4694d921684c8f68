#include "gst/elements/watch/tiles.h"

#include "gst/elements/motion/luma.h"
#include "gst/elements/watch/clock.h"
#include "gst/elements/watch/request.h"

/* Of the frame that was read last. */
struct WatchTiles {
  GstNppSampling sampling;
  WatchMoment start;
  GArray *means; /* double: the tiles', then the regions' */
  WatchSketch sketch;
  GArray *regions;
  WatchCells cells;
  WatchClock clock;
  WatchEdges edges; /* these three may be of an earlier one */
  WatchFocus focus;
  WatchSurvey survey;
};

WatchTiles *watch_tiles_new(void) {
  WatchTiles *tiles = g_new0(WatchTiles, 1);
  tiles->means = g_array_new(FALSE, TRUE, sizeof(double));
  tiles->regions = g_array_new(FALSE, FALSE, sizeof(WatchRegion));
  return tiles;
}

void watch_tiles_free(WatchTiles *tiles) {
  g_array_unref(tiles->means);
  g_array_unref(tiles->regions);
  g_free(tiles);
}

typedef struct {
  const GstNppFrame *frame;
  MotionLuma luma;
  gboolean has_change;
} Reading;

static double scale_of(const Reading *reading, guint component) {
  return motion_luma_scale(reading->luma, reading->frame, component);
}

/* A cast does not vectorise before AVX-512. This puts each half in the low bits of a double. */
static inline double to_double(guint64 total) {
  union {
    guint64 bits;
    double value;
  } high = {total >> 32 | G_GUINT64_CONSTANT(0x4530000000000000)},
    low = {(total & G_MAXUINT32) | G_GUINT64_CONSTANT(0x4330000000000000)};
  return high.value - (0x1p84 + 0x1p52) + low.value;
}

/* ---- Tiles and regions ---- */

typedef struct {
  double count, sum, squares, diff_sum, diff_squares;
} Totals;

static inline void add_component(const Reading *reading, double scale, Totals totals,
                                 WatchPatch *patch) {
  double each = 1 / MAX(totals.count, 1);
  double spread = totals.count * totals.squares - totals.sum * totals.sum;
  patch->count = totals.count;
  patch->mean += scale * (totals.sum - reading->luma.black * totals.count) * each;
  patch->deviation += scale * each * sqrt(MAX(spread, 0));
  patch->change_mean += scale * totals.diff_sum * each;
  patch->change_rms += scale * sqrt(totals.diff_squares * each);
}

/* `previous_mean` is read and then replaced. */
static void find_shift(WatchPatch *patch, double *previous_mean) {
  /* The bound always holds, unless the area has been moved since the previous frame. */
  double shift = MIN(patch->mean - *previous_mean, patch->change_mean);
  patch->shift = MAX(shift, -patch->change_mean);
  *previous_mean = patch->mean;
}

static WatchPatch read_region(const Reading *reading, guint region) {
  WatchPatch patch = {0};
  for (guint c = 0; c < reading->frame->geometry->n_components; c++) {
    const NppStatsTotals *area = gst_npp_frame_totals(reading->frame, c, 1 + region);
    Totals totals = {(double)area->count, nppstats_figure(area, NPPSTATS_SUM)};
    if (reading->has_change) {
      totals.diff_sum = nppstats_figure(area, NPPSTATS_DIFF_L1);
      totals.diff_squares = nppstats_figure(area, NPPSTATS_DIFF_L2_SQUARED);
    }
    add_component(reading, scale_of(reading, c), totals, &patch);
  }
  return patch;
}

/* A tile has under 2^25 samples, so its 16-bit squares are under 2^57. */
static void pool_tiles(const guint64 *cells, double *restrict tiles) {
  for (int row = 0; row < WATCH_TILE_ROWS; row++) {
    const guint64 *upper = cells + watch_tile_first_cell(row * WATCH_TILE_COLUMNS);
    const guint64 *lower = upper + WATCH_CELL_COLUMNS;
    for (int x = 0; x < WATCH_TILE_COLUMNS; x++)
      tiles[row * WATCH_TILE_COLUMNS + x] =
          to_double(upper[2 * x] + lower[2 * x] + upper[2 * x + 1] + lower[2 * x + 1]);
  }
}

GST_NPP_VECTORISED static void read_tiles(const Reading *reading, guint component,
                                          WatchPatch *restrict patches) {
  const NppStatsCells *map = gst_npp_frame_cells(reading->frame, component);
  double counts[WATCH_TILES], sums[WATCH_TILES], squares[WATCH_TILES];
  double diff_sums[WATCH_TILES] = {0}, diff_squares[WATCH_TILES] = {0};
  pool_tiles(map->count, counts);
  pool_tiles(map->sum, sums);
  pool_tiles(map->squares, squares);
  if (reading->has_change) {
    pool_tiles(map->diff_sum, diff_sums);
    pool_tiles(map->diff_squares, diff_squares);
  }
  double scale = scale_of(reading, component);
  for (int i = 0; i < WATCH_TILES; i++)
    add_component(reading, scale,
                  (Totals){counts[i], sums[i], squares[i], diff_sums[i], diff_squares[i]},
                  &patches[i]);
}

static void read_edges(const Reading *reading, guint component, WatchEdges *edges) {
  const GstNppGeometry *geometry = reading->frame->geometry;
  const GstNppComponent *place = &geometry->components[component];
  guint first = geometry->n_views + place->image;
  guint last = first + (geometry->is_masked ? geometry->n_views : 0);
  const NppStatsCells *near = gst_npp_frame_map(reading->frame, first, 0, place->channel);
  const NppStatsCells *far = gst_npp_frame_map(reading->frame, last, 0, place->channel);
  double scale = scale_of(reading, component);
  for (int i = 0; i < WATCH_TILES; i++) {
    edges->is_seen[i] = near->count[i] > 0;
    edges->span[i] += scale * to_double(near->max[i] - near->min[i]);
    edges->mean[i] += scale * to_double(near->diff_sum[i]) / to_double(MAX(near->count[i], 1));
    edges->peak[i] += scale * to_double(MIN(near->diff_max[i], far->diff_max[i]));
  }
}

/* ---- Cells ---- */

GST_NPP_VECTORISED static void read_cells(const Reading *reading, guint component,
                                          WatchCells *restrict cells) {
  const NppStatsCells map = *gst_npp_frame_cells(reading->frame, component);
  double scale = scale_of(reading, component);
  float square_scale = (float)(scale / reading->luma.range);
  float each[WATCH_CELLS];
  for (int i = 0; i < WATCH_CELLS; i++) {
    double count = to_double(map.count[i]);
    double sum = to_double(map.sum[i]);
    cells->count[i] = (float)count;
    each[i] = 1 / MAX(cells->count[i], 1);
    cells->variance[i] +=
        square_scale * each[i] * each[i] * (float)(count * to_double(map.squares[i]) - sum * sum);
  }
  if (!reading->has_change)
    return;
  for (int i = 0; i < WATCH_CELLS; i++) {
    cells->change[i] += (float)(scale * to_double(map.diff_sum[i])) * each[i];
    cells->peak[i] += (float)(scale * to_double(map.diff_max[i]));
  }
}

/* ---- The survey ---- */

/* The totals are those of at most 171 by 10 samples of 16 bits, so an int holds them. */
GST_NPP_VECTORISED static void read_means(const Reading *reading, const guint64 *counts,
                                          const guint64 *sums, int length, float *restrict means) {
  float black = (float)reading->luma.black;
  float scale = (float)(1 / reading->luma.range);
  for (int i = 0; i < length; i++)
    means[i] = ((float)(int)sums[i] / (float)(int)counts[i] - black) * scale;
}

/* A roi with fewer pixels than a survey has means repeats them. */
static void read_survey(const Reading *reading, WatchSurvey *survey) {
  const GstNppGeometry *geometry = reading->frame->geometry;
  const NppStatsMap *grid = &geometry->images[geometry->n_images - 1].map;
  guint channel = geometry->components[watch_request_find_surveyed(geometry)].channel;
  const NppStatsCells *map = gst_npp_frame_map(reading->frame, geometry->n_images - 1, 0, channel);
  for (guint y = 0; y < WATCH_SURVEY_ROWS; y++) {
    float *means = survey->means[y];
    size_t first = (size_t)(y * grid->rows / WATCH_SURVEY_ROWS) * grid->columns;
    read_means(reading, map->count + first, map->sum + first, (int)grid->columns, means);
    for (guint x = WATCH_SURVEY_COLUMNS; grid->columns < WATCH_SURVEY_COLUMNS && x-- > 0;)
      means[x] = means[x * grid->columns / WATCH_SURVEY_COLUMNS];
  }
  survey->has_holes = geometry->is_masked;
  float width = (float)geometry->visible.width;
  float height = (float)geometry->visible.height;
  GstNppRectangle roi = geometry->roi;
  survey->place = (WatchPlace){(float)roi.x / width, (float)roi.y / height,
                               (float)roi.width / width, (float)roi.height / height};
}

/* ---- The frame ---- */

static void read_patches(WatchTiles *tiles, const Reading *reading, double seconds,
                         WatchPatch *patches) {
  const GstNppGeometry *geometry = reading->frame->geometry;
  tiles->cells = (WatchCells){0};
  for (guint c = 0; c < geometry->n_components; c++) {
    read_cells(reading, c, &tiles->cells);
    read_tiles(reading, c, patches);
  }
  watch_clock_find(&tiles->clock, &tiles->cells, seconds);
  if (reading->frame->n_images > geometry->n_views) {
    tiles->edges = (WatchEdges){0};
    for (guint c = 0; c < geometry->n_components; c++)
      read_edges(reading, c, &tiles->edges);
    tiles->focus = watch_focus_weigh(&tiles->edges, &tiles->cells);
  }
  for (int i = 0; i < WATCH_TILES; i++) {
    find_shift(&patches[i], &g_array_index(tiles->means, double, i));
    patches[i].edge_mean = tiles->edges.mean[i];
  }
}

static void read_regions(WatchTiles *tiles, const Reading *reading, WatchFrame *seen) {
  g_array_set_size(tiles->regions, seen->n_regions);
  for (guint i = 0; i < seen->n_regions; i++) {
    WatchPatch patch = read_region(reading, i);
    find_shift(&patch, &g_array_index(tiles->means, double, WATCH_TILES + i));
    g_array_index(tiles->regions, WatchRegion, i) =
        (WatchRegion){gst_npp_frame_region(reading->frame, i)->name,
                      watch_evidence_motion(&seen->evidence, &patch)};
  }
  seen->regions = (const WatchRegion *)tiles->regions->data;
}

gboolean watch_tiles_read(WatchTiles *tiles, const GstNppFrame *frame, WatchFrame *seen) {
  GstNppSampling sampling = frame->geometry->images[0].sampling;
  Reading reading = {frame, motion_luma_of(frame)};
  reading.has_change = frame->compared && !memcmp(&sampling, &tiles->sampling, sizeof sampling);
  tiles->sampling = sampling;
  seen->n_regions = gst_npp_frame_count_regions(frame);
  g_array_set_size(tiles->means, WATCH_TILES + seen->n_regions);

  WatchPatch patches[WATCH_TILES] = {0};
  read_patches(tiles, &reading, watch_seconds_between(&tiles->start, &seen->start), patches);
  tiles->start = seen->start;
  watch_sketch_draw(&seen->sketch, patches);
  double fills[WATCH_TILES];
  watch_sketch_find_picture(&tiles->sketch, &seen->sketch, fills);
  tiles->sketch = seen->sketch;

  guint n_patches = 0;
  for (guint i = 0; i < WATCH_TILES; i++) {
    patches[i].fill = fills[i];
    if (patches[i].count > 0)
      patches[n_patches++] = patches[i];
  }
  if (n_patches == 0)
    return FALSE;
  seen->cells = &tiles->cells;
  watch_evidence_weigh(&seen->evidence, patches, n_patches, seen->cells, tiles->focus,
                       reading.has_change);
  read_regions(tiles, &reading, seen);
  if (frame->n_images == frame->geometry->n_images) {
    read_survey(&reading, &tiles->survey);
    seen->survey = &tiles->survey;
  }
  return TRUE;
}
