#include "gst/video/geometry.h"

#include "gst/failure.h"

/* Entries of one result's histograms, over all its components and regions. */
#define MAX_REGION_COUNTS (1 << 22)

/* In place, since this runs for every box of every view. */
static inline void cover(NppStatsArea *area, const GstNppView *view, GstNppRectangle rectangle) {
  GstNppRectangle held = gst_npp_rectangle_in_field(rectangle, view->parity);
  gboolean is_empty = held.width == 0 || held.height == 0;
  area->x = held.x >> view->x_shift;
  area->y = held.y >> view->y_shift;
  area->width = is_empty ? 0 : ((held.x + held.width - 1) >> view->x_shift) + 1 - area->x;
  area->height = is_empty ? 0 : ((held.y + held.height - 1) >> view->y_shift) + 1 - area->y;
}

NppStatsArea gst_npp_view_cover(const GstNppView *view, GstNppRectangle rectangle) {
  NppStatsArea area = {0};
  cover(&area, view, rectangle);
  return area;
}

static inline void cover_from(NppStatsArea *area, NppStatsArea corner, const GstNppView *view,
                              GstNppRectangle visible, GstNppRectangle rectangle) {
  rectangle.x += visible.x;
  rectangle.y += visible.y;
  cover(area, view, rectangle);
  area->x = area->width ? area->x - corner.x : 0;
  area->y = area->width ? area->y - corner.y : 0;
}

NppStatsArea gst_npp_view_area(const GstNppView *view, GstNppRectangle visible,
                               GstNppRectangle rectangle) {
  NppStatsArea area = {0};
  cover_from(&area, gst_npp_view_cover(view, visible), view, visible, rectangle);
  return area;
}

static guint find_or_add_view(GstNppGeometry *geometry, guint of_format) {
  for (guint view = 0; view < geometry->n_views; view++) {
    if (geometry->views[view] == of_format)
      return view;
  }
  geometry->views[geometry->n_views] = of_format;
  return geometry->n_views++;
}

static void add_components(GstNppGeometry *geometry, guint letters) {
  for (guint c = 0; c < geometry->format.n_components; c++) {
    GstNppComponent component = geometry->format.components[c];
    if (!(letters >> component.letter & 1))
      continue;
    component.image = find_or_add_view(geometry, component.image);
    geometry->components[geometry->n_components++] = component;
  }
}

static void add_region(GstNppGeometry *geometry, const char *name, GstNppRectangle rectangle) {
  GstNppRegion region = {
      g_string_chunk_insert(geometry->names, name),
      gst_npp_rectangle_clip(rectangle, geometry->visible.width, geometry->visible.height)};
  g_array_append_val(geometry->regions, region);
}

static void add_regions(GstNppGeometry *geometry, const GstNppScope *scope) {
  int columns = scope->grid_columns, rows = scope->grid_rows;
  for (int cell = 0; cell < columns * rows; cell++) {
    char name[32];
    g_snprintf(name, sizeof name, "r%dc%d", cell / columns, cell % columns);
    add_region(geometry, name, gst_npp_rectangle_cell(geometry->roi, columns, rows, cell));
  }
  for (guint r = 0; r < scope->regions->len; r++) {
    const GstNppRegion *region = &g_array_index(scope->regions, GstNppRegion, r);
    add_region(geometry, region->name, region->rectangle);
  }
}

static NppStatsArea *resize_areas(GstNppImage *image, guint n_areas) {
  NppStatsArea *areas = (void *)g_array_set_size(image->areas, n_areas)->data;
  image->shape.areas = areas;
  image->shape.n_areas = n_areas;
  return areas;
}

NppStatsArea *gst_npp_geometry_add_image(GstNppGeometry *geometry, guint view,
                                         GstNppSampling sampling, guint n_areas) {
  g_assert(geometry->n_images < GST_NPP_MAX_IMAGES);
  guint channels = gst_npp_geometry_view(geometry, view)->channels;
  NppStatsImage shape = {.width = sampling.window.width,
                         .height =
                             (sampling.window.height + sampling.row_step - 1) / sampling.row_step,
                         .channels = channels,
                         .skip = (1u << channels) - 1};
  for (guint c = 0; c < geometry->n_components; c++) {
    if (geometry->components[c].image == view)
      shape.skip &= ~(1u << geometry->components[c].channel);
  }
  GstNppImage *image = &geometry->images[geometry->n_images++];
  *image = (GstNppImage){view, sampling, shape, g_array_new(FALSE, FALSE, sizeof(NppStatsArea))};
  return resize_areas(image, n_areas);
}

static NppStatsMeasure omitted_from_regions(const GstNppGeometry *geometry) {
  return geometry->choice.measure & ~geometry->choice.region_measure;
}

static void place_regions(const GstNppGeometry *geometry, guint view, const GArray *regions,
                          guint first, NppStatsArea *area) {
  const GstNppView own = *gst_npp_geometry_view(geometry, view);
  NppStatsArea corner = gst_npp_view_cover(&own, geometry->visible);
  for (guint r = first; r < regions->len; r++, area++) {
    cover_from(area, corner, &own, geometry->visible,
               g_array_index(regions, GstNppRegion, r).rectangle);
    area->omit = omitted_from_regions(geometry);
  }
}

/* A map counts luma pixels from the corner of the first chroma sample. */
static void place_grid(GstNppGeometry *geometry, guint view, const GstNppScope *scope) {
  const GstNppView *own = gst_npp_geometry_view(geometry, view);
  GstNppImage *image = &geometry->images[view];
  image->map = (NppStatsMap){.columns = scope->grid_columns,
                             .rows = scope->grid_rows,
                             .x = geometry->roi.x + geometry->visible.x % (1 << own->x_shift),
                             .y = geometry->roi.y + geometry->visible.y % (1 << own->y_shift),
                             .width = geometry->roi.width,
                             .height = geometry->roi.height,
                             .x_shift = own->x_shift,
                             .y_shift = own->y_shift,
                             .omit = omitted_from_regions(geometry)};
  image->shape.maps = &image->map;
  image->shape.n_maps = 1;
}

/* The map covers the samples that an area would, in the rows that the buffer holds. */
static NppStatsMap map_of(const GstNppGeometry *geometry, guint view,
                          NppStatsMapOperation operation, GstNppRectangle rectangle) {
  const GstNppView *own = gst_npp_geometry_view(geometry, view);
  NppStatsArea corner = gst_npp_view_cover(own, geometry->visible);
  rectangle.x += geometry->visible.x;
  rectangle.y += geometry->visible.y;
  GstNppRectangle held = gst_npp_rectangle_in_field(rectangle, own->parity);
  if (held.width == 0 || held.height == 0)
    return (NppStatsMap){operation, 1, 1};
  return (NppStatsMap){operation,
                       1,
                       1,
                       held.x - (corner.x << own->x_shift),
                       held.y - (corner.y << own->y_shift),
                       held.width,
                       held.height,
                       own->x_shift,
                       own->y_shift};
}

/* Makes these the image's last maps, after its first `kept`. */
static void place_ssim_regions(GstNppGeometry *geometry, guint view, const GArray *regions,
                               guint first, guint kept) {
  GstNppImage *image = &geometry->images[view];
  guint count = geometry->choice.similarity & GST_NPP_SSIM ? regions->len - first : 0;
  NppStatsMap *maps = (void *)g_array_set_size(image->maps, kept + count)->data;
  for (guint r = 0; r < count; r++)
    maps[kept + r] = map_of(geometry, view, NPPSTATS_MAP_SSIM,
                            g_array_index(regions, GstNppRegion, first + r).rectangle);
  image->shape.maps = maps;
  image->shape.n_maps = image->maps->len;
}

static void place_similarity(GstNppGeometry *geometry, guint view, const GstNppScope *scope) {
  GstNppImage *image = &geometry->images[view];
  const GstNppComponent *first = &geometry->components[0];
  image->maps = g_array_new(FALSE, FALSE, sizeof(NppStatsMap));
  g_array_append_vals(image->maps, &image->map, image->shape.n_maps);
  image->has_scales = (geometry->choice.similarity & GST_NPP_MS_SSIM) &&
                      first->letter == GST_NPP_Y && first->image == view;
  NppStatsMap roi = map_of(geometry, view, NPPSTATS_MAP_MS_SSIM, geometry->roi);
  if (image->has_scales)
    g_array_append_val(image->maps, roi);
  image->first_ssim_map = image->maps->len;
  roi.operation = NPPSTATS_MAP_SSIM;
  roi.columns = MAX(scope->grid_columns, 1);
  roi.rows = MAX(scope->grid_rows, 1);
  if (geometry->choice.similarity & GST_NPP_SSIM)
    g_array_append_val(image->maps, roi);
  place_ssim_regions(geometry, view, geometry->regions, geometry->n_cells, image->maps->len);
}

static guint count_fixed_areas(const GstNppGeometry *geometry) {
  return 1 + geometry->regions->len - geometry->n_mapped;
}

static void plan_every_pixel(GstNppGeometry *geometry, const GstNppScope *scope) {
  for (guint view = 0; view < geometry->n_views; view++) {
    const GstNppView *own = gst_npp_geometry_view(geometry, view);
    NppStatsArea whole = gst_npp_view_cover(own, geometry->visible);
    GstNppSampling all = {{0, 0, (int)whole.width, (int)whole.height}, .row_step = 1};
    NppStatsArea *areas =
        gst_npp_geometry_add_image(geometry, view, all, count_fixed_areas(geometry));
    areas[0] = gst_npp_view_area(own, geometry->visible, geometry->roi);
    place_regions(geometry, view, geometry->regions, geometry->n_mapped, areas + 1);
    if (geometry->n_mapped)
      place_grid(geometry, view, scope);
    if (geometry->choice.similarity)
      place_similarity(geometry, view, scope);
  }
}

/* Why the grid's cells must be areas, or NULL. A map has no bins, and cuts its rows evenly. */
static const char *what_prevents_a_map(const GstNppGeometry *geometry) {
  if (geometry->choice.plan)
    return "in this element ";
  if (geometry->choice.region_measure & NPPSTATS_MEASURE_BINS)
    return "with region-histograms ";
  return geometry->parity == GST_NPP_ALL_ROWS ? NULL : "for alternating fields ";
}

static gboolean check_limits(const GstNppGeometry *geometry, guint n_detections, GError **error) {
  guint count = count_fixed_areas(geometry) - 1 + n_detections;
  const char *cause = what_prevents_a_map(geometry);
  if (count > GST_NPP_MAX_REGIONS)
    return GST_NPP_BAD_SETTING(
        error, "A frame has %u %sregions and detections, and %sthe limit is %d", count,
        cause ? "cells, " : "", cause ? cause : "", GST_NPP_MAX_REGIONS);
  /* Percentiles need a count for every code value, however few the bins. */
  guint length = MAX(geometry->choice.bins, 1u << geometry->format.depth);
  return !(geometry->choice.region_measure & NPPSTATS_MEASURE_BINS) ||
         (guint64)count * geometry->n_components * length <= MAX_REGION_COUNTS ||
         GST_NPP_BAD_SETTING(error,
                             "Bad region-histograms: %u regions of %u components with %u counts "
                             "each are past the limit of %d counts",
                             count, geometry->n_components, length, MAX_REGION_COUNTS);
}

static GstNppRectangle place_roi(GstNppRectangle roi, GstNppRectangle visible,
                                 GstNppChoice choice) {
  GstNppRectangle inside = gst_npp_rectangle_clip(roi, visible.width, visible.height);
  if (choice.needs_pixels && (inside.width == 0 || inside.height == 0))
    return (GstNppRectangle){0, 0, visible.width, visible.height};
  return inside;
}

/* A crop that starts on an odd row makes a top field the bottom one of what is visible. */
static GstNppParity visible_parity(GstNppParity parity, GstNppRectangle visible) {
  if (parity == GST_NPP_ALL_ROWS || visible.y % 2 == 0)
    return parity;
  return parity == GST_NPP_TOP_FIELD ? GST_NPP_BOTTOM_FIELD : GST_NPP_TOP_FIELD;
}

GstNppGeometry *gst_npp_geometry_new(const GstNppScope *scope, GstNppChoice choice,
                                     const GstNppFormat *format, GstNppRectangle visible,
                                     GError **error) {
  guint missing = scope->letters & ~format->letters;
  if (missing) {
    (void)GST_NPP_BAD_SETTING(error, "Bad components: %s video has no component \"%c\"",
                              format->info->name, GST_NPP_LETTERS[g_bit_nth_lsf(missing, -1)]);
    return NULL;
  }
  GstNppGeometry *geometry = g_new(GstNppGeometry, 1);
  *geometry = (GstNppGeometry){
      .format = *format,
      .visible = visible,
      .parity = visible_parity(format->parity, visible),
      .choice = choice,
      .is_masked = scope->mask || scope->exclude->len,
      .roi = place_roi(scope->roi, visible, choice),
      .regions = g_array_new(FALSE, FALSE, sizeof(GstNppRegion)),
      .names = g_string_chunk_new(1024),
  };
  add_components(geometry, scope->letters ? scope->letters : ~choice.unwanted);
  add_regions(geometry, scope);
  geometry->n_cells = scope->grid_columns * scope->grid_rows;
  geometry->n_mapped = what_prevents_a_map(geometry) ? 0 : geometry->n_cells;
  if (!check_limits(geometry, 0, error)) {
    gst_npp_geometry_free(geometry);
    return NULL;
  }
  if (choice.plan)
    choice.plan(geometry);
  else
    plan_every_pixel(geometry, scope);
  return geometry;
}

void gst_npp_geometry_free(GstNppGeometry *geometry) {
  for (guint i = 0; i < geometry->n_images; i++) {
    g_array_unref(geometry->images[i].areas);
    g_clear_pointer(&geometry->images[i].maps, g_array_unref);
  }
  g_array_unref(geometry->regions);
  g_string_chunk_free(geometry->names);
  g_free(geometry);
}

gboolean gst_npp_geometry_place_detections(GstNppGeometry *geometry, GArray *detections,
                                           GError **error) {
  if (!check_limits(geometry, detections->len, error))
    return FALSE;
  for (guint r = 0; r < detections->len; r++) {
    GstNppRectangle *box = &g_array_index(detections, GstNppRegion, r).rectangle;
    *box = gst_npp_rectangle_clip(*box, geometry->visible.width, geometry->visible.height);
  }
  guint fixed = count_fixed_areas(geometry);
  for (guint view = 0; view < geometry->n_views; view++) {
    GstNppImage *image = &geometry->images[view];
    place_regions(geometry, view, detections, 0,
                  resize_areas(image, fixed + detections->len) + fixed);
    if (geometry->choice.similarity & GST_NPP_SSIM)
      place_ssim_regions(geometry, view, detections, 0,
                         image->first_ssim_map + 1 + geometry->regions->len - geometry->n_cells);
  }
  return TRUE;
}

gboolean gst_npp_geometry_fits(const GstNppGeometry *geometry, GstNppRectangle visible) {
  const GstNppFormat *format = &geometry->format;
  int columns = 1 << format->info->w_sub[GST_VIDEO_COMP_U];
  int rows = (format->parity == GST_NPP_ALL_ROWS ? 1 : 2) << format->info->h_sub[GST_VIDEO_COMP_U];
  GstNppRectangle own = geometry->visible;
  return own.width == visible.width && own.height == visible.height &&
         own.x % columns == visible.x % columns && own.y % rows == visible.y % rows;
}
