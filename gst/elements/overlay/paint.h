/* Blends marks straight into the planes of a frame. */
#pragma once

#include "gst/elements/overlay/picture.h"

/* `buffer` is writable, and has one of the formats that are measured. Its first pixel lies at
 * (`left`, `top`) among the layers. False if it cannot be mapped. */
gboolean gst_npp_paint(GstBuffer *buffer, const GstVideoInfo *info, int left, int top,
                       const Layer *layers, guint n_layers);
