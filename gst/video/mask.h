/* The `mask` and `exclude` properties as a byte for each pixel: zero where it is left out. */
#pragma once

#include "gst/video/geometry.h"

typedef struct {
  guint8 *data; /* NULL where nothing is left out */
  size_t stride, height;
} GstNppMaskPlane;

#define GST_NPP_MASK_PLANES (2 * GST_NPP_N_PARITIES)

/* The first plane is the whole frame's. The others, where needed, are those of the subsampled views
 * and of each field. */
typedef struct {
  GstNppMaskPlane planes[GST_NPP_MASK_PLANES];
  int file_width, file_height; /* of the PNG before it was scaled; 0 without one */
} GstNppMask;

static inline guint gst_npp_mask_plane_of(const GstNppView *view) {
  return 2 * view->parity + (view->x_shift || view->y_shift);
}

/* `mask` holds nothing beforehand, and needs clearing even after a failure. */
gboolean gst_npp_mask_build(GstNppMask *mask, const GstNppScope *scope,
                            const GstNppGeometry *geometry, GError **error);
void gst_npp_mask_clear(GstNppMask *mask);

/* Makes a built mask also serve the geometry of the frame's other field. */
gboolean gst_npp_mask_add_views(GstNppMask *mask, const GstNppGeometry *geometry, GError **error);

/* Whether any pixel of a rectangle inside the frame is measured. */
gboolean gst_npp_mask_keeps_any(const GstNppMask *mask, GstNppRectangle rectangle);
