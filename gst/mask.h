/* The `mask` and `exclude` properties as a byte for each pixel: zero where it is left out. */
#pragma once

#include "gst/geometry.h"

typedef struct {
  guint8 *data; /* NULL where nothing is left out */
  size_t stride, height;
} GstNppMaskPlane;

/* At full resolution, and at that of the format's subsampled views. */
typedef struct {
  GstNppMaskPlane planes[2];
  int file_width, file_height; /* of the PNG before it was scaled; 0 without one */
} GstNppMask;

static inline guint gst_npp_mask_plane_of(const GstNppView *view) {
  return view->x_shift || view->y_shift;
}

/* `mask` holds nothing beforehand, and needs clearing even after a failure. */
gboolean gst_npp_mask_build(GstNppMask *mask, const GstNppSettings *settings,
                            const GstNppGeometry *geometry, GError **error);
void gst_npp_mask_clear(GstNppMask *mask);

/* Whether any pixel of a rectangle inside the frame is measured. */
gboolean gst_npp_mask_keeps_any(const GstNppMask *mask, GstNppRectangle rectangle);
