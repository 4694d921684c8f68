#include "gst/elements/watch/request.h"

#include "gst/elements/motion/luma.h"
#include "gst/elements/watch/cells.h"
#include "gst/elements/watch/view/survey.h"

/* Evenly spaced rows that stand for the roi, and the fewest that stand for a region. Anything that
 * is 1/160 of the roi's height lies on one of them. */
#define ROI_ROWS 160
#define REGION_ROWS 4
/* Edges are measured over a pixel for each this many of the frame's width, since a lens resolves
 * no more for having a finer sensor behind it. */
#define WIDTH_PER_STEP 960

/* Focus and noise change slowly. */
#define EDGE_INTERVAL (WATCH_SURVEY_INTERVAL / 5)
/* A survey reads at least this many rows for each of its own, where the frame has them. */
#define SURVEY_DEPTH 5

#define EDGE_MEASURE                                                                               \
  (NPPSTATS_MEASURE_RANGE | NPPSTATS_MEASURE_DIFF_SUM | NPPSTATS_MEASURE_DIFF_MAX)
#define REGION_MEASURE (NPPSTATS_MEASURE_SUM | NPPSTATS_MEASURE_DIFF)
#define CELL_MEASURE (REGION_MEASURE | NPPSTATS_MEASURE_SQUARES)
#define ANY_MEASURE (EDGE_MEASURE | CELL_MEASURE)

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

/* Gives the image that was added last a map. */
static GstNppImage *add_map(GstNppGeometry *geometry, NppStatsArea area, int columns, int rows) {
  GstNppImage *image = &geometry->images[geometry->n_images - 1];
  image->map =
      (NppStatsMap){NPPSTATS_MAP_MOMENTS, columns,          rows, area.x, area.y, area.width,
                    area.height,          .omit = area.omit};
  image->shape.maps = &image->map;
  image->shape.n_maps = 1;
  return image;
}

/* An image with no areas would be measured whole, so this gives it an empty one. */
static void add_image_for_a_map(GstNppGeometry *geometry, guint view, GstNppSampling sampling) {
  *gst_npp_geometry_add_image(geometry, view, sampling, 1) = (NppStatsArea){0};
}

static void add_picture(GstNppGeometry *geometry, guint view, GstNppSampling sampling) {
  GstNppRectangle roi = roi_of(geometry);
  NppStatsArea *area =
      gst_npp_geometry_add_image(geometry, view, sampling, 1 + geometry->regions->len);
  *area++ = area_of(&sampling, roi, 0);
  for (guint i = 0; i < geometry->regions->len; i++)
    *area++ = area_of(&sampling, region_of(geometry, i), REGION_MEASURE);
  add_map(geometry, area_of(&sampling, roi, CELL_MEASURE), WATCH_CELL_COLUMNS, WATCH_CELL_ROWS);
}

static void add_edges(GstNppGeometry *geometry, guint view, GstNppSampling sampling) {
  /* Neighbours stay inside the roi. */
  GstNppRectangle roi = roi_of(geometry);
  roi.width -= sampling.step_x;
  roi.height -= sampling.step_y;
  add_image_for_a_map(geometry, view, sampling);
  add_map(geometry, area_of(&sampling, roi, EDGE_MEASURE), WATCH_TILE_COLUMNS, WATCH_TILE_ROWS)
      ->interval = EDGE_INTERVAL;
}

guint watch_request_find_surveyed(const GstNppGeometry *geometry) {
  for (guint c = 0; c < geometry->n_components; c++) {
    if (geometry->components[c].letter == GST_NPP_G)
      return c;
  }
  return 0;
}

static void add_survey(GstNppGeometry *geometry, GstNppSampling sampling) {
  GstNppRectangle roi = roi_of(geometry);
  const GstNppComponent *component = &geometry->components[watch_request_find_surveyed(geometry)];
  sampling.row_step = MAX(roi.height / (SURVEY_DEPTH * WATCH_SURVEY_ROWS), 1);
  add_image_for_a_map(geometry, component->image, sampling);
  NppStatsArea area = area_of(&sampling, roi, NPPSTATS_MEASURE_SUM);
  GstNppImage *image = add_map(geometry, area, CLAMP((int)area.width, 1, WATCH_SURVEY_COLUMNS),
                               CLAMP((int)area.height, 1, WATCH_SURVEY_ROWS));
  image->shape.skip = ((1U << image->shape.channels) - 1) & ~(1U << component->channel);
  image->interval = WATCH_SURVEY_INTERVAL;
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
  add_survey(geometry, sampling);
}

const GstNppChoice watch_request_choice = {
    .measure = ANY_MEASURE,
    .region_measure = REGION_MEASURE,
    .unwanted = MOTION_NOT_LUMA,
    .needs_pixels = TRUE,
    .plan = plan,
};
