/* The frames that a buffer holds, which is one unless it is a DeepStream batch. */
#pragma once

#include "gst/memory/importer.h"
#include "gst/video/batch.h"

/* What a frame tells before it is mapped. Borrows the buffer. */
typedef struct {
  GstBuffer *buffer;
  GstVideoInfo info;
  GstNppEntry entry;
  GstNppRectangle visible; /* the crop meta's rectangle, or else the whole frame */
  GstNppParity parity;
  GstNppPlace place;
} GstNppInput;

/* Fills an array of GstNppInput. `info` is from gst_npp_caps_read(). */
gboolean gst_npp_inputs_list(GArray *inputs, GstBuffer *buffer, const GstVideoInfo *info,
                             GError **error);

/* The one among `references` that a frame is compared with, if any: the only one, or in a batch
 * that of its source and, unless they are a still, of its time. */
gboolean gst_npp_inputs_match(const GArray *references, gboolean is_still, const GstNppInput *frame,
                              const GstNppInput **reference, GError **error);
