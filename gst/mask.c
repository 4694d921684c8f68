#include "gst/mask.h"

#include "gst/failure.h"
#include <png.h>

#define KEPT 0xff

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(png_image, png_image_free)

static gboolean refuse_size(size_t width, size_t height, GError **error) {
  return GST_NPP_FAIL(error, RESOURCE, NO_SPACE_LEFT, "Out of memory for a mask of %zux%zu", width,
                      height);
}

static gboolean fill_plane(GstNppMaskPlane *plane, size_t width, size_t height, guint8 value,
                           GError **error) {
  size_t stride = GST_ROUND_UP_16(width);
  *plane = (GstNppMaskPlane){g_try_malloc_n(height, stride), stride, height};
  if (!plane->data)
    return refuse_size(width, height, error);
  memset(plane->data, value, height * stride);
  return TRUE;
}

static gboolean refuse_png(const char *path, const png_image *png, GError **error) {
  return GST_NPP_FAIL(error, RESOURCE, OPEN_READ, "Could not read the mask %s as a PNG: %s", path,
                      png->message);
}

/* A transparent pixel is not black, whatever colour it hides, so that black may be painted on an
 * empty layer. */
static gboolean leave_out_black(GstNppMaskPlane *plane, const char *path, GstNppRectangle visible,
                                GError **error) {
  g_auto(png_image) png = {.version = PNG_IMAGE_VERSION};
  if (!png_image_begin_read_from_file(&png, path))
    return refuse_png(path, &png, error);
  if (png.width != (guint)visible.width || png.height != (guint)visible.height)
    return GST_NPP_BAD_SETTING(error, "The mask %s is %ux%u, but the frame is %dx%d", path,
                               png.width, png.height, visible.width, visible.height);
  png.format = PNG_FORMAT_RGBA;
  g_autofree guint8 *pixels = g_try_malloc_n(png.height, (size_t)png.width * 4);
  if (!pixels)
    return refuse_size(png.width, png.height, error);
  if (!png_image_finish_read(&png, NULL, pixels, 0, NULL))
    return refuse_png(path, &png, error);

  const guint8 *pixel = pixels;
  for (size_t y = 0; y < png.height; y++) {
    for (size_t x = 0; x < png.width; x++, pixel += 4) {
      if (!(pixel[0] | pixel[1] | pixel[2]) && pixel[3])
        plane->data[y * plane->stride + x] = 0;
    }
  }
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

/* A chroma sample counts if any luma pixel that it covers does. */
static void subsample(GstNppMaskPlane *chroma, const GstNppMaskPlane *luma, const GstNppView *view,
                      GstNppRectangle visible) {
  size_t x_phase = visible.x % (1 << view->x_shift);
  size_t y_phase = visible.y % (1 << view->y_shift);
  for (size_t y = 0; y < luma->height; y++) {
    guint8 *row = chroma->data + ((y + y_phase) >> view->y_shift) * chroma->stride;
    for (size_t x = 0; x < (size_t)visible.width; x++)
      row[(x + x_phase) >> view->x_shift] |= luma->data[y * luma->stride + x];
  }
}

gboolean gst_npp_mask_build(GstNppMask *mask, const GstNppSettings *settings,
                            const GstNppGeometry *geometry, GError **error) {
  if (!settings->mask && settings->exclude->len == 0)
    return TRUE;
  GstNppRectangle visible = geometry->visible;
  GstNppMaskPlane *luma = &mask->planes[0];
  GstNppMaskPlane *chroma = &mask->planes[1];
  if (!fill_plane(luma, visible.width, visible.height, KEPT, error) ||
      (settings->mask && !leave_out_black(luma, settings->mask, visible, error)))
    return FALSE;
  leave_out_rectangles(luma, settings->exclude, visible);

  for (guint i = 0; i < geometry->format.n_views && !chroma->data; i++) {
    const GstNppView *view = &geometry->format.views[i];
    if (gst_npp_mask_plane_of(view) == 0)
      continue;
    NppStatsArea whole =
        gst_npp_view_area(view, visible, (GstNppRectangle){0, 0, visible.width, visible.height});
    if (!fill_plane(chroma, whole.width, whole.height, 0, error))
      return FALSE;
    subsample(chroma, luma, view, visible);
  }
  return TRUE;
}

void gst_npp_mask_clear(GstNppMask *mask) {
  for (guint i = 0; i < G_N_ELEMENTS(mask->planes); i++)
    g_clear_pointer(&mask->planes[i].data, g_free);
}
