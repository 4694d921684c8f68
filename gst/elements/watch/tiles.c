#include "gst/elements/watch/tiles.h"

#include <math.h>

/* Evenly spaced rows that stand for the roi, and the fewest that stand for a region. Anything that
 * is 1/160 of the roi's height lies on one of them. */
#define ROI_ROWS 160
#define REGION_ROWS 4
/* Edges are measured over a pixel for each this many of the frame's width, since a lens resolves
 * no more for having a finer sensor behind it. */
#define WIDTH_PER_STEP 960

#define EDGE_MEASURE                                                                               \
  (NPPSTATS_MEASURE_RANGE | NPPSTATS_MEASURE_DIFF_SUM | NPPSTATS_MEASURE_DIFF_MAX)
#define REGION_MEASURE (NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_DIFF)
#define TILE_MEASURE (REGION_MEASURE | NPPSTATS_MEASURE_SQUARES)
#define ANY_MEASURE (EDGE_MEASURE | TILE_MEASURE)

/* RGB's figures are weighted as BT.709 weights it for luma. That is exact for a mean, and at most
 * too high for the others. */
static const double weights[GST_NPP_N_LETTERS] = {
    [GST_NPP_Y] = 1, [GST_NPP_R] = 0.2126, [GST_NPP_G] = 0.7152, [GST_NPP_B] = 0.0722};

/* Of the frame that was read last. */
struct WatchTiles {
  GstNppSampling sampling;
  GArray *means; /* double: the tiles', then the regions' */
  WatchSketch sketch;
  GArray *regions;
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

/* ---- The request ---- */

static gboolean is_empty(GstNppRectangle rectangle) {
  return rectangle.width <= 0 || rectangle.height <= 0;
}

static int divide_up(int dividend, int divisor) {
  return (dividend + divisor - 1) / divisor;
}

static GstNppRectangle enclose(GstNppRectangle a, GstNppRectangle b) {
  int x = MIN(a.x, b.x);
  int y = MIN(a.y, b.y);
  return (GstNppRectangle){x, y, MAX(a.x + a.width, b.x + b.width) - x,
                           MAX(a.y + a.height, b.y + b.height) - y};
}

/* In the rows of the images, which hold every other row where the frame is a field. */
static GstNppRectangle roi_of(const GstNppGeometry *geometry) {
  return gst_npp_rectangle_in_field(geometry->roi, geometry->parity);
}

static GstNppRectangle region_of(const GstNppGeometry *geometry, guint region) {
  return gst_npp_rectangle_in_field(
      g_array_index(geometry->regions, GstNppRegion, region).rectangle, geometry->parity);
}

/* Every few rows of a window around the roi and the regions. */
static GstNppSampling sampling_of(const GstNppGeometry *geometry) {
  GstNppRectangle roi = roi_of(geometry);
  GstNppSampling sampling = {is_empty(roi) ? (GstNppRectangle){0, 0, 1, 1} : roi};
  sampling.row_step = divide_up(sampling.window.height, ROI_ROWS);
  for (guint i = 0; i < geometry->regions->len; i++) {
    GstNppRectangle region = region_of(geometry, i);
    if (is_empty(region))
      continue;
    sampling.window = enclose(sampling.window, region);
    sampling.row_step = CLAMP(region.height / REGION_ROWS, 1, sampling.row_step);
  }
  return sampling;
}

/* The step from a pixel to its neighbour is diagonal, so that it crosses both upright and level
 * edges. Edges need a second row for each, and half as many tell the focus just as well. */
static GstNppSampling edge_sampling_of(const GstNppGeometry *geometry, GstNppSampling sampling) {
  GstNppRectangle roi = roi_of(geometry);
  int step = MAX(geometry->visible.width / WIDTH_PER_STEP, 1);
  sampling.step_x = step < roi.width ? step : 0;
  sampling.step_y = step < roi.height ? step : 0;
  sampling.window.width -= sampling.step_x;
  sampling.window.height -= sampling.step_y;
  sampling.row_step *= 2;
  return sampling;
}

/* The sampled rows that pass through a rectangle of the window. */
static NppStatsArea area_of(const GstNppSampling *sampling, GstNppRectangle rectangle,
                            NppStatsMeasure measure) {
  if (is_empty(rectangle))
    return (NppStatsArea){0};
  int top = rectangle.y - sampling->window.y;
  int first = divide_up(top, sampling->row_step);
  int end = divide_up(top + rectangle.height, sampling->row_step);
  return (NppStatsArea){rectangle.x - sampling->window.x, first, rectangle.width, end - first,
                        ANY_MEASURE & ~measure};
}

static GstNppRectangle tile_of(GstNppRectangle roi, int tile) {
  return gst_npp_rectangle_cell(roi, WATCH_TILE_COLUMNS, WATCH_TILE_ROWS, tile);
}

/* The roi, the regions, then the tiles. */
static void add_picture(GstNppGeometry *geometry, guint view, GstNppSampling sampling) {
  GstNppRectangle roi = roi_of(geometry);
  NppStatsArea *area = gst_npp_geometry_add_image(geometry, view, sampling,
                                                  1 + geometry->regions->len + WATCH_TILES);
  *area++ = area_of(&sampling, roi, 0);
  for (guint i = 0; i < geometry->regions->len; i++)
    *area++ = area_of(&sampling, region_of(geometry, i), REGION_MEASURE);
  for (int i = 0; i < WATCH_TILES; i++)
    *area++ = area_of(&sampling, tile_of(roi, i), TILE_MEASURE);
}

static void add_edges(GstNppGeometry *geometry, guint view, GstNppSampling sampling) {
  GstNppRectangle roi = roi_of(geometry);
  NppStatsArea *areas = gst_npp_geometry_add_image(geometry, view, sampling, WATCH_TILES);
  for (int i = 0; i < WATCH_TILES; i++) {
    GstNppRectangle tile = tile_of(roi, i);
    /* Neighbours stay inside the roi. */
    tile.width = MIN(tile.width, roi.x + roi.width - sampling.step_x - tile.x);
    tile.height = MIN(tile.height, roi.y + roi.height - sampling.step_y - tile.y);
    areas[i] = area_of(&sampling, tile, EDGE_MEASURE);
  }
}

/* No view of luma or of RGB is subsampled. */
static void plan(GstNppGeometry *geometry) {
  GstNppSampling sampling = sampling_of(geometry);
  GstNppSampling edges = edge_sampling_of(geometry, sampling);
  for (guint view = 0; view < geometry->n_views; view++)
    add_picture(geometry, view, sampling);
  /* A mask holds for one pixel of each pair, so on one side of a masked box the pairs straddle
   * its border. With the mask at the neighbour they straddle the other side. */
  for (; edges.masks_neighbour <= geometry->is_masked; edges.masks_neighbour++) {
    for (guint view = 0; view < geometry->n_views; view++)
      add_edges(geometry, view, edges);
  }
}

const GstNppChoice watch_tiles_choice = {
    .measure = ANY_MEASURE,
    .region_measure = REGION_MEASURE,
    .unwanted = 1U << GST_NPP_U | 1U << GST_NPP_V | 1U << GST_NPP_A,
    .needs_pixels = TRUE,
    .plan = plan,
};

/* ---- The answer ---- */

typedef struct {
  const GstNppFrame *frame;
  double black, range; /* code values */
  gboolean has_change;
} Reading;

/* GStreamer gives gray and RGB a full range unless the caps say otherwise. */
static Reading begin_reading(const GstNppFrame *frame) {
  guint depth = frame->geometry->format.depth;
  GstVideoColorRange range = frame->info->colorimetry.range;
  if (range == GST_VIDEO_COLOR_RANGE_16_235 ||
      (range == GST_VIDEO_COLOR_RANGE_UNKNOWN && GST_VIDEO_INFO_IS_YUV(frame->info)))
    return (Reading){frame, 16 << (depth - 8), 219 << (depth - 8)};
  return (Reading){frame, 0, (1 << depth) - 1};
}

/* `previous_mean` is read and then replaced. */
static WatchPatch read_patch(const Reading *reading, guint area, double *previous_mean) {
  const GstNppFrame *frame = reading->frame;
  WatchPatch patch = {(double)gst_npp_frame_totals(frame, 0, area)->count};
  for (guint c = 0; c < frame->geometry->n_components && patch.count > 0; c++) {
    const NppStatsTotals *totals = gst_npp_frame_totals(frame, c, area);
    double scale = weights[frame->geometry->components[c].letter] / reading->range;
    patch.mean += scale * (nppstats_figure(totals, NPPSTATS_MEAN) - reading->black);
    patch.deviation += scale * nppstats_figure(totals, NPPSTATS_STDDEV);
    if (!reading->has_change)
      continue;
    patch.change_mean += scale * nppstats_figure(totals, NPPSTATS_MAE);
    patch.change_rms += scale * sqrt(nppstats_figure(totals, NPPSTATS_MSE));
    patch.change_peak += scale * nppstats_figure(totals, NPPSTATS_DIFF_INF);
  }
  /* The bound always holds, unless the area has been moved since the previous frame. */
  patch.shift = CLAMP(patch.mean - *previous_mean, -patch.change_mean, patch.change_mean);
  *previous_mean = patch.mean;
  return patch;
}

static void read_edges(const Reading *reading, guint tile, WatchPatch *patch) {
  const GstNppFrame *frame = reading->frame;
  for (guint c = 0; c < frame->geometry->n_components; c++) {
    const GstNppComponent *component = &frame->geometry->components[c];
    guint first = frame->geometry->n_views + component->image;
    guint last = frame->geometry->n_images - frame->geometry->n_views + component->image;
    const NppStatsTotals *near = nppstats_get_totals(frame->job, first, tile, component->channel);
    const NppStatsTotals *far = nppstats_get_totals(frame->job, last, tile, component->channel);
    if (near->count == 0)
      continue;
    double scale = weights[component->letter] / reading->range;
    patch->span +=
        scale * (nppstats_figure(near, NPPSTATS_MAX) - nppstats_figure(near, NPPSTATS_MIN));
    patch->edge_mean += scale * nppstats_figure(near, NPPSTATS_MAE);
    patch->edge_peak += scale * fmin(nppstats_figure(near, NPPSTATS_DIFF_INF),
                                     nppstats_figure(far, NPPSTATS_DIFF_INF));
  }
  /* A step across the tile's border is the next tile's edge. */
  patch->edge_peak = MIN(patch->edge_peak, patch->span);
}

gboolean watch_tiles_read(WatchTiles *tiles, const GstNppFrame *frame, WatchFrame *seen) {
  GstNppSampling sampling = frame->geometry->images[0].sampling;
  guint n_regions = gst_npp_frame_count_regions(frame);
  Reading reading = begin_reading(frame);
  reading.has_change = frame->compared && !memcmp(&sampling, &tiles->sampling, sizeof sampling);
  tiles->sampling = sampling;
  g_array_set_size(tiles->means, WATCH_TILES + n_regions);
  double *means = &g_array_index(tiles->means, double, 0);

  WatchPatch patches[WATCH_TILES];
  for (guint i = 0; i < WATCH_TILES; i++) {
    patches[i] = read_patch(&reading, 1 + n_regions + i, &means[i]);
    read_edges(&reading, i, &patches[i]);
  }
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
  watch_evidence_weigh(&seen->evidence, patches, n_patches, reading.has_change);

  g_array_set_size(tiles->regions, n_regions);
  for (guint i = 0; i < n_regions; i++) {
    WatchPatch patch = read_patch(&reading, 1 + i, &means[WATCH_TILES + i]);
    g_array_index(tiles->regions, WatchRegion, i) = (WatchRegion){
        gst_npp_frame_region(frame, i)->name, watch_evidence_motion(&seen->evidence, &patch)};
  }
  seen->regions = (const WatchRegion *)tiles->regions->data;
  seen->n_regions = n_regions;
  return TRUE;
}
