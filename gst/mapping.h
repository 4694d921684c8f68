/* Finds a buffer's pixels, and checks that they are all there. */
#pragma once

#include "gst/engine.h"
#include "gst/geometry.h"
#include "gst/interop.h"

/* Where a buffer's pixels are. Borrowed from the buffer. */
typedef struct {
  NppStatsMemory memory;
  GstObject *context;    /* of DEVICE and PINNED memory */
  GstNppCudaMemory cuda; /* of DEVICE memory */
} GstNppPlace;

GstNppPlace gst_npp_place_of(GstBuffer *buffer);

/* The crop meta's rectangle, or else the whole frame. */
gboolean gst_npp_visible_rectangle(GstBuffer *buffer, const GstVideoInfo *info,
                                   GstNppRectangle *visible, GError **error);

typedef struct {
  GstVideoFrame frame; /* does not own its buffer, which is NULL when nothing is mapped */
  NppStatsRows rows[GST_NPP_MAX_COMPONENTS]; /* the visible part of each image of the geometry */
} GstNppMapping;

/* Maps for reading by `engine`: in place if the pixels are in its context, and then after their
 * producer's work. Needs gst_npp_mapping_close() even after a failure. */
gboolean gst_npp_mapping_open(GstNppMapping *mapping, GstBuffer *buffer, const GstVideoInfo *info,
                              const GstNppGeometry *geometry, const GstNppEngine *engine,
                              GError **error);
void gst_npp_mapping_close(GstNppMapping *mapping);
