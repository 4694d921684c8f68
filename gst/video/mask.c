#include "gst/video/mask.h"

#include "gst/failure.h"
#include "gst/video/mask-file.h"

#define KEPT 0xff

static gboolean fill_plane(GstNppMaskPlane *plane, size_t width, size_t height, guint8 value,
                           GError **error) {
  size_t stride = GST_ROUND_UP_16(width);
  *plane = (GstNppMaskPlane){g_try_malloc_n(height, stride), stride, height};
  if (!plane->data)
    return GST_NPP_FAIL(error, RESOURCE, NO_SPACE_LEFT, "Out of memory for a mask of %zux%zu",
                        width, height);
  memset(plane->data, value, height * stride);
  return TRUE;
}

static void leave_out_rectangles(GstNppMaskPlane *plane, const GArray *rectangles,
                                 GstNppRectangle visible) {
  for (guint i = 0; i < rectangles->len; i++) {
    GstNppRectangle part = gst_npp_rectangle_clip(g_array_index(rectangles, GstNppRectangle, i),
                                                  visible.width, visible.height);
    for (int y = part.y; y < part.y + part.height; y++)
      memset(plane->data + y * plane->stride + part.x, 0, part.width);
  }
}

/* A view's sample counts if any luma pixel that it covers does. */
static void subsample(GstNppMaskPlane *plane, const GstNppMaskPlane *luma, const GstNppView *view,
                      GstNppRectangle visible) {
  size_t x_phase = visible.x % (1 << view->x_shift);
  for (int y = 0; y < visible.height; y++) {
    NppStatsArea line = gst_npp_view_area(view, visible, (GstNppRectangle){0, y, visible.width, 1});
    guint8 *row = plane->data + line.y * plane->stride;
    for (size_t x = 0; x < (size_t)visible.width && line.height; x++)
      row[(x + x_phase) >> view->x_shift] |= luma->data[y * luma->stride + x];
  }
}

gboolean gst_npp_mask_add_views(GstNppMask *mask, const GstNppGeometry *geometry, GError **error) {
  for (guint i = 0; i < geometry->format.n_views && mask->planes[0].data; i++) {
    const GstNppView *view = &geometry->format.views[i];
    GstNppMaskPlane *plane = &mask->planes[gst_npp_mask_plane_of(view)];
    NppStatsArea whole = gst_npp_view_cover(view, geometry->visible);
    if (plane->data || whole.height == 0)
      continue;
    if (!fill_plane(plane, whole.width, whole.height, 0, error))
      return FALSE;
    subsample(plane, &mask->planes[0], view, geometry->visible);
  }
  return TRUE;
}

gboolean gst_npp_mask_build(GstNppMask *mask, const GstNppScope *scope,
                            const GstNppGeometry *geometry, GError **error) {
  if (!geometry->is_masked)
    return TRUE;
  GstNppRectangle visible = geometry->visible;
  GstNppMaskPlane *luma = &mask->planes[0];
  if (!fill_plane(luma, visible.width, visible.height, KEPT, error) ||
      (scope->mask && !gst_npp_mask_file_apply(mask, visible.width, scope->mask, error)))
    return FALSE;
  leave_out_rectangles(luma, scope->exclude, visible);
  return gst_npp_mask_add_views(mask, geometry, error);
}

gboolean gst_npp_mask_keeps_any(const GstNppMask *mask, GstNppRectangle rectangle) {
  const GstNppMaskPlane *luma = &mask->planes[0];
  for (int y = rectangle.y; y < rectangle.y + rectangle.height && rectangle.width > 0; y++) {
    if (!luma->data || memchr(luma->data + y * luma->stride + rectangle.x, KEPT, rectangle.width))
      return TRUE;
  }
  return FALSE;
}

void gst_npp_mask_clear(GstNppMask *mask) {
  for (guint i = 0; i < G_N_ELEMENTS(mask->planes); i++)
    g_free(mask->planes[i].data);
  *mask = (GstNppMask){0};
}
