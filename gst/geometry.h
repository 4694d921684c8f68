/* What is measured where: the images and areas of a request, less the pixels. */
#pragma once

#include "gst/settings.h"

typedef struct {
  GstNppFormat format;
  GstNppRectangle visible; /* in the whole frame; x and y matter only within a chroma sample */
  GstNppChoice choice;

  GstNppComponent components[GST_NPP_MAX_COMPONENTS];
  guint n_components;

  /* One for each view that holds a measured component. */
  NppStatsImage images[GST_NPP_MAX_COMPONENTS];
  guint views[GST_NPP_MAX_COMPONENTS];
  GArray *areas[GST_NPP_MAX_COMPONENTS];
  guint n_images;

  GstNppRectangle roi;
  GArray *regions; /* GstNppRegion: the grid's cells and the named regions */
  GStringChunk *names;
} GstNppGeometry;

GstNppGeometry *gst_npp_geometry_new(const GstNppSettings *settings, const GstNppFormat *format,
                                     GstNppRectangle visible, GstNppChoice choice, GError **error);
void gst_npp_geometry_free(GstNppGeometry *geometry);

/* Whether the geometry also serves a frame with this visible rectangle. */
gboolean gst_npp_geometry_fits(const GstNppGeometry *geometry, GstNppRectangle visible);

/* A crop that starts on an odd row makes a top field the bottom one of what is visible. */
GstNppParity gst_npp_geometry_get_visible_parity(const GstNppGeometry *geometry);

/* Fills `regions` with the fixed regions and the buffer's detector boxes, and gives each image the
 * areas for them. */
void gst_npp_geometry_add_detections(GstNppGeometry *geometry, GstBuffer *buffer, GArray *regions);

GstNppRectangle gst_npp_rectangle_clip(GstNppRectangle rectangle, int width, int height);

/* The view's pixels that cover a rectangle of the whole frame. */
NppStatsArea gst_npp_view_cover(const GstNppView *view, GstNppRectangle rectangle);

/* The view's pixels that cover a rectangle of the visible frame, counted from those that cover the
 * frame's corner. */
NppStatsArea gst_npp_view_area(const GstNppView *view, GstNppRectangle visible,
                               GstNppRectangle rectangle);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GstNppGeometry, gst_npp_geometry_free)
