/* The boxes that a detector left on a frame. */
#pragma once

#include "gst/video/rectangle.h"

/* Appends them, unclipped, to an array of GstNppRegion. Their labels are interned. */
void gst_npp_detections_append(GstBuffer *buffer, GArray *regions);
