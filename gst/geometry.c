#include "gst/geometry.h"

#include "gst/detections.h"
#include "gst/failure.h"

GstNppRectangle gst_npp_rectangle_clip(GstNppRectangle rectangle, int width, int height) {
  int left = CLAMP(rectangle.x, 0, width);
  int top = CLAMP(rectangle.y, 0, height);
  int right = (int)CLAMP((gint64)rectangle.x + rectangle.width, left, width);
  int bottom = (int)CLAMP((gint64)rectangle.y + rectangle.height, top, height);
  return (GstNppRectangle){left, top, right - left, bottom - top};
}

NppStatsArea gst_npp_view_cover(const GstNppView *view, GstNppRectangle rectangle) {
  GstNppRectangle held = gst_npp_rectangle_in_field(rectangle, view->parity);
  int left = held.x >> view->x_shift;
  int top = held.y >> view->y_shift;
  if (held.width == 0 || held.height == 0)
    return (NppStatsArea){left, top};
  int last_column = (held.x + held.width - 1) >> view->x_shift;
  int last_row = (held.y + held.height - 1) >> view->y_shift;
  return (NppStatsArea){left, top, last_column + 1 - left, last_row + 1 - top};
}

NppStatsArea gst_npp_view_area(const GstNppView *view, GstNppRectangle visible,
                               GstNppRectangle rectangle) {
  rectangle.x += visible.x;
  rectangle.y += visible.y;
  NppStatsArea corner = gst_npp_view_cover(view, visible);
  NppStatsArea area = gst_npp_view_cover(view, rectangle);
  return area.width ? (NppStatsArea){area.x - corner.x, area.y - corner.y, area.width, area.height}
                    : (NppStatsArea){0};
}

static guint find_or_add_image(GstNppGeometry *geometry, guint view_index) {
  for (guint i = 0; i < geometry->n_images; i++) {
    if (geometry->views[i] == view_index)
      return i;
  }
  const GstNppView *view = &geometry->format.views[view_index];
  NppStatsArea whole = gst_npp_view_cover(view, geometry->visible);
  guint i = geometry->n_images++;
  geometry->views[i] = view_index;
  geometry->areas[i] = g_array_new(FALSE, FALSE, sizeof(NppStatsArea));
  geometry->images[i] = (NppStatsImage){.width = whole.width,
                                        .height = whole.height,
                                        .channels = view->channels,
                                        .skip = (1u << view->channels) - 1};
  return i;
}

static void add_components(GstNppGeometry *geometry, guint letters) {
  for (guint c = 0; c < geometry->format.n_components; c++) {
    GstNppComponent component = geometry->format.components[c];
    if (!(letters >> component.letter & 1))
      continue;
    component.image = find_or_add_image(geometry, component.image);
    geometry->images[component.image].skip &= ~(1u << component.channel);
    geometry->components[geometry->n_components++] = component;
  }
}

/* Columns and rows are at most 2^13, and sizes 2^15. */
static void add_cells(GstNppGeometry *geometry, int columns, int rows) {
  GstNppRectangle roi = geometry->roi;
  for (int row = 0; row < rows; row++) {
    int top = roi.height * row / rows;
    int bottom = roi.height * (row + 1) / rows;
    for (int column = 0; column < columns; column++) {
      int left = roi.width * column / columns;
      int right = roi.width * (column + 1) / columns;
      char name[32];
      g_snprintf(name, sizeof name, "r%dc%d", row, column);
      GstNppRegion cell = {g_string_chunk_insert(geometry->names, name),
                           {roi.x + left, roi.y + top, right - left, bottom - top}};
      g_array_append_val(geometry->regions, cell);
    }
  }
}

/* Clips the regions from `first` on, and makes their areas the last of each image. */
static void place_regions(GstNppGeometry *geometry, GArray *regions, guint first) {
  GstNppRectangle visible = geometry->visible;
  for (guint r = first; r < regions->len; r++) {
    GstNppRectangle *rectangle = &g_array_index(regions, GstNppRegion, r).rectangle;
    *rectangle = gst_npp_rectangle_clip(*rectangle, visible.width, visible.height);
  }
  for (guint i = 0; i < geometry->n_images; i++) {
    const GstNppView *view = &geometry->format.views[geometry->views[i]];
    g_array_set_size(geometry->areas[i], 1 + regions->len);
    NppStatsArea *areas = &g_array_index(geometry->areas[i], NppStatsArea, 0);
    areas[0] = gst_npp_view_area(view, visible, geometry->roi);
    for (guint r = first; r < regions->len; r++) {
      areas[1 + r] =
          gst_npp_view_area(view, visible, g_array_index(regions, GstNppRegion, r).rectangle);
      areas[1 + r].omit = geometry->choice.measure & ~geometry->choice.region_measure;
    }
    geometry->images[i].areas = areas;
    geometry->images[i].n_areas = 1 + regions->len;
  }
}

static GstNppRectangle place_roi(GstNppRectangle roi, GstNppRectangle visible,
                                 GstNppChoice choice) {
  GstNppRectangle inside = gst_npp_rectangle_clip(roi, visible.width, visible.height);
  if (choice.needs_pixels && (inside.width == 0 || inside.height == 0))
    return (GstNppRectangle){0, 0, visible.width, visible.height};
  return inside;
}

GstNppGeometry *gst_npp_geometry_new(const GstNppSettings *settings, const GstNppFormat *format,
                                     GstNppRectangle visible, GstNppChoice choice, GError **error) {
  guint missing = settings->letters & ~format->letters;
  if (missing) {
    (void)GST_NPP_BAD_SETTING(error, "Bad components: %s video has no component \"%c\"",
                              format->info->name, GST_NPP_LETTERS[g_bit_nth_lsf(missing, -1)]);
    return NULL;
  }
  GstNppGeometry *geometry = g_new(GstNppGeometry, 1);
  *geometry = (GstNppGeometry){
      .format = *format,
      .visible = visible,
      .choice = choice,
      .roi = place_roi(settings->roi, visible, choice),
      .regions = g_array_new(FALSE, FALSE, sizeof(GstNppRegion)),
      .names = g_string_chunk_new(1024),
  };
  add_components(geometry, settings->letters ? settings->letters : choice.letters);
  add_cells(geometry, settings->grid_columns, settings->grid_rows);
  for (guint r = 0; r < settings->regions->len; r++) {
    GstNppRegion region = g_array_index(settings->regions, GstNppRegion, r);
    region.name = g_string_chunk_insert(geometry->names, region.name);
    g_array_append_val(geometry->regions, region);
  }
  place_regions(geometry, geometry->regions, 0);
  return geometry;
}

void gst_npp_geometry_free(GstNppGeometry *geometry) {
  for (guint i = 0; i < geometry->n_images; i++)
    g_array_unref(geometry->areas[i]);
  g_array_unref(geometry->regions);
  g_string_chunk_free(geometry->names);
  g_free(geometry);
}

gboolean gst_npp_geometry_fits(const GstNppGeometry *geometry, GstNppRectangle visible) {
  const GstNppFormat *format = &geometry->format;
  int columns = 1 << format->info->w_sub[GST_VIDEO_COMP_U];
  int rows = (format->parity == GST_NPP_ALL_ROWS ? 1 : 2) << format->info->h_sub[GST_VIDEO_COMP_U];
  GstNppRectangle own = geometry->visible;
  return own.width == visible.width && own.height == visible.height &&
         own.x % columns == visible.x % columns && own.y % rows == visible.y % rows;
}

GstNppParity gst_npp_geometry_get_visible_parity(const GstNppGeometry *geometry) {
  GstNppParity parity = geometry->format.parity;
  if (parity == GST_NPP_ALL_ROWS || geometry->visible.y % 2 == 0)
    return parity;
  return parity == GST_NPP_TOP_FIELD ? GST_NPP_BOTTOM_FIELD : GST_NPP_TOP_FIELD;
}

void gst_npp_geometry_add_detections(GstNppGeometry *geometry, GstBuffer *buffer, GArray *regions) {
  g_array_set_size(regions, 0);
  g_array_append_vals(regions, geometry->regions->data, geometry->regions->len);
  gst_npp_detections_append(buffer, regions);
  place_regions(geometry, regions, geometry->regions->len);
}
