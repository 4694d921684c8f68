#include "gst/watch/tiles.h"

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

/* The pixels that are read: every `row_step`th row of a window around the roi and the regions. */
typedef struct {
  GstNppRectangle window;
  int row_step;
} Sampling;

struct WatchTiles {
  GArray *areas; /* of the frame's own images: the roi, the regions, then the tiles */
  NppStatsArea edge_areas[WATCH_TILES];

  /* Of the frame that was read last. */
  Sampling sampling;
  GArray *means; /* double: the tiles', then the regions' */
  WatchSketch sketch;
  GArray *regions;
  guint n_edge_images;
};

WatchTiles *watch_tiles_new(void) {
  WatchTiles *tiles = g_new0(WatchTiles, 1);
  tiles->areas = g_array_new(FALSE, FALSE, sizeof(NppStatsArea));
  tiles->means = g_array_new(FALSE, TRUE, sizeof(double));
  tiles->regions = g_array_new(FALSE, FALSE, sizeof(WatchRegion));
  return tiles;
}

void watch_tiles_free(WatchTiles *tiles) {
  g_array_unref(tiles->areas);
  g_array_unref(tiles->means);
  g_array_unref(tiles->regions);
  g_free(tiles);
}

void watch_tiles_choose(const GstNppFormat *format, GstNppChoice *choice) {
  choice->measure = ANY_MEASURE;
  choice->region_measure = REGION_MEASURE;
  choice->needs_pixels = TRUE;
  choice->letters &= ~(1U << GST_NPP_U | 1U << GST_NPP_V);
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
static GstNppRectangle roi_of(const GstNppFrame *frame) {
  return gst_npp_rectangle_in_field(frame->roi, frame->parity);
}

static GstNppRectangle region_of(const GstNppFrame *frame, guint region) {
  return gst_npp_rectangle_in_field(frame->regions[region].rectangle, frame->parity);
}

static Sampling sampling_of(const GstNppFrame *frame) {
  GstNppRectangle roi = roi_of(frame);
  Sampling sampling = {is_empty(roi) ? (GstNppRectangle){0, 0, 1, 1} : roi};
  sampling.row_step = divide_up(sampling.window.height, ROI_ROWS);
  for (guint i = 0; i < frame->n_regions; i++) {
    GstNppRectangle region = region_of(frame, i);
    if (is_empty(region))
      continue;
    sampling.window = enclose(sampling.window, region);
    sampling.row_step = CLAMP(region.height / REGION_ROWS, 1, sampling.row_step);
  }
  return sampling;
}

/* Edges need a second row for each, and half as many tell the focus just as well. */
static Sampling edge_sampling_of(const Sampling *sampling) {
  return (Sampling){sampling->window, 2 * sampling->row_step};
}

/* The sampled rows that pass through a rectangle of the window. */
static NppStatsArea area_of(const Sampling *sampling, GstNppRectangle rectangle,
                            NppStatsMeasure measure) {
  if (is_empty(rectangle))
    return (NppStatsArea){0};
  int top = rectangle.y - sampling->window.y;
  int first = divide_up(top, sampling->row_step);
  int end = divide_up(top + rectangle.height, sampling->row_step);
  return (NppStatsArea){rectangle.x - sampling->window.x, first, rectangle.width, end - first,
                        ANY_MEASURE & ~measure};
}

static GstNppRectangle tile_of(GstNppRectangle whole, int tile) {
  int column = tile % WATCH_TILE_COLUMNS;
  int row = tile / WATCH_TILE_COLUMNS;
  int left = whole.width * column / WATCH_TILE_COLUMNS;
  int top = whole.height * row / WATCH_TILE_ROWS;
  return (GstNppRectangle){whole.x + left, whole.y + top,
                           whole.width * (column + 1) / WATCH_TILE_COLUMNS - left,
                           whole.height * (row + 1) / WATCH_TILE_ROWS - top};
}

/* The step from a pixel to its neighbour. It is diagonal, so that it crosses both upright and level
 * edges. */
static GstNppRectangle step_of(const GstNppFrame *frame) {
  GstNppRectangle roi = roi_of(frame);
  int step = MAX(frame->width / WIDTH_PER_STEP, 1);
  return (GstNppRectangle){step < roi.width ? step : 0, step < roi.height ? step : 0};
}

static void lay_out_areas(WatchTiles *tiles, const GstNppFrame *frame, const Sampling *sampling) {
  GstNppRectangle roi = roi_of(frame);
  g_array_set_size(tiles->areas, 1 + frame->n_regions + WATCH_TILES);
  NppStatsArea *area = &g_array_index(tiles->areas, NppStatsArea, 0);
  *area++ = area_of(sampling, roi, 0);
  for (guint i = 0; i < frame->n_regions; i++)
    *area++ = area_of(sampling, region_of(frame, i), REGION_MEASURE);

  GstNppRectangle step = step_of(frame);
  Sampling sparse = edge_sampling_of(sampling);
  for (int i = 0; i < WATCH_TILES; i++) {
    GstNppRectangle tile = tile_of(roi, i);
    *area++ = area_of(sampling, tile, TILE_MEASURE);
    /* Neighbours stay inside the roi. */
    tile.width = MIN(tile.width, roi.x + roi.width - step.x - tile.x);
    tile.height = MIN(tile.height, roi.y + roi.height - step.y - tile.y);
    tiles->edge_areas[i] = area_of(&sparse, tile, EDGE_MEASURE);
  }
}

static NppStatsRows sample_rows(NppStatsRows rows, size_t pixel_bytes, const Sampling *sampling,
                                GstNppRectangle step) {
  if (rows.data) {
    rows.data = (const guint8 *)rows.data + (sampling->window.y + step.y) * rows.stride +
                (sampling->window.x + step.x) * pixel_bytes;
  }
  rows.stride *= sampling->row_step;
  return rows;
}

guint watch_tiles_add_images(WatchTiles *tiles, const GstNppFrame *frame, NppStatsImage *images,
                             NppStatsImage *added) {
  const GstNppRectangle here = {0};
  GstNppRectangle step = step_of(frame);
  Sampling sampling = sampling_of(frame);
  Sampling sparse = edge_sampling_of(&sampling);
  lay_out_areas(tiles, frame, &sampling);

  guint n_added = 0;
  for (NppStatsImage *image = images; image < images + frame->n_images; image++) {
    size_t pixel_bytes = (size_t)image->channels * (frame->format->type == NPPSTATS_U8 ? 1 : 2);
    NppStatsImage edges = {
        .pixels = sample_rows(image->pixels, pixel_bytes, &sparse, here),
        .reference = sample_rows(image->pixels, pixel_bytes, &sparse, step),
        .mask = sample_rows(image->mask, 1, &sparse, here),
        .width = sampling.window.width - step.x,
        .height = divide_up(sampling.window.height - step.y, sparse.row_step),
        .channels = image->channels,
        .skip = image->skip,
        .areas = tiles->edge_areas,
        .n_areas = WATCH_TILES,
    };
    added[n_added++] = edges;
    /* A mask holds for one pixel of each pair, so on one side of a masked box the pairs straddle
     * its border. With the mask at the neighbour they straddle the other side. */
    if (image->mask.data) {
      added[n_added] = edges;
      added[n_added++].mask = sample_rows(image->mask, 1, &sparse, step);
    }

    /* The previous frame and its next copy hold only the sampled rows, and keep their strides. */
    image->pixels = sample_rows(image->pixels, pixel_bytes, &sampling, here);
    image->mask = sample_rows(image->mask, 1, &sampling, here);
    image->width = sampling.window.width;
    image->height = divide_up(sampling.window.height, sampling.row_step);
    image->areas = &g_array_index(tiles->areas, NppStatsArea, 0);
    image->n_areas = tiles->areas->len;
  }
  tiles->n_edge_images = n_added / frame->n_images;
  return n_added;
}

/* ---- The answer ---- */

typedef struct {
  const GstNppFrame *frame;
  double black, range; /* code values */
  gboolean has_change;
} Reading;

/* GStreamer gives gray and RGB a full range unless the caps say otherwise. */
static Reading begin_reading(const GstNppFrame *frame) {
  guint depth = frame->format->depth;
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
  for (guint c = 0; c < frame->n_components && patch.count > 0; c++) {
    const NppStatsTotals *totals = gst_npp_frame_totals(frame, c, area);
    double scale = weights[frame->components[c].letter] / reading->range;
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

static void read_edges(const Reading *reading, guint n_edge_images, guint tile, WatchPatch *patch) {
  const GstNppFrame *frame = reading->frame;
  for (guint c = 0; c < frame->n_components; c++) {
    const GstNppComponent *component = &frame->components[c];
    guint first = frame->n_images + component->image * n_edge_images;
    const NppStatsTotals *near = nppstats_get_totals(frame->job, first, tile, component->channel);
    const NppStatsTotals *far =
        nppstats_get_totals(frame->job, first + n_edge_images - 1, tile, component->channel);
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
  Sampling sampling = sampling_of(frame);
  Reading reading = begin_reading(frame);
  reading.has_change = frame->compared && !memcmp(&sampling, &tiles->sampling, sizeof sampling);
  tiles->sampling = sampling;
  g_array_set_size(tiles->means, WATCH_TILES + frame->n_regions);
  double *means = &g_array_index(tiles->means, double, 0);

  WatchPatch patches[WATCH_TILES];
  for (guint i = 0; i < WATCH_TILES; i++) {
    patches[i] = read_patch(&reading, 1 + frame->n_regions + i, &means[i]);
    read_edges(&reading, tiles->n_edge_images, i, &patches[i]);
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

  g_array_set_size(tiles->regions, frame->n_regions);
  for (guint i = 0; i < frame->n_regions; i++) {
    WatchPatch patch = read_patch(&reading, 1 + i, &means[WATCH_TILES + i]);
    g_array_index(tiles->regions, WatchRegion, i) =
        (WatchRegion){frame->regions[i].name, watch_evidence_motion(&seen->evidence, &patch)};
  }
  seen->regions = (const WatchRegion *)tiles->regions->data;
  seen->n_regions = frame->n_regions;
  return TRUE;
}
