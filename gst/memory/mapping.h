/* Finds a frame's pixels, and checks that they are all there. */
#pragma once

#include "gst/memory/engine.h"
#include "gst/memory/input.h"
#include "gst/video/geometry.h"

/* Holds its buffer: a reference to the memory alone would not stop a writer downstream. All zero
 * is closed. */
typedef struct {
  GstBuffer *buffer;
  const GstNppImporter *importer; /* once the frame is acquired */
  GstVideoFrame frame;
  NppStatsRows rows[GST_NPP_MAX_COMPONENTS]; /* the visible part of each view of the geometry */
} GstNppMapping;

/* Maps for reading by `engine`: in place if the pixels are in its context, and then after their
 * producer's work. That leaves it to the caller to follow a batch's, which is on the default
 * stream. Needs gst_npp_mapping_close() even after a failure. */
gboolean gst_npp_mapping_open(GstNppMapping *mapping, const GstNppInput *input,
                              const GstNppGeometry *geometry, const GstNppEngine *engine,
                              GError **error);
void gst_npp_mapping_close(GstNppMapping *mapping);
