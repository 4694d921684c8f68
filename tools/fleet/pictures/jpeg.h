/* A frame as a picture for people. */
#pragma once

#include <gst/gst.h>

/* At most 960 pixels each way, with square pixels. A frame on the GPU is downloaded for it. NULL if
 * the frame cannot be read. */
GBytes *jpeg_from_frame(GstBuffer *frame, const GstCaps *caps);
