/* The boxes that a detector left on a frame. */
#pragma once

#include "gst/video/rectangle.h"

/* Appends them, unclipped, to an array of GstNppRegion. Their labels are interned. */
void gst_npp_detections_append(GstBuffer *buffer, GArray *regions);

/* The label as valid UTF-8 that is never freed. */
const char *gst_npp_detections_intern(GQuark label);
