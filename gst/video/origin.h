/* Where a frame comes from: the pad's one stream, or one source of a DeepStream batch. */
#pragma once

#include <gst/gst.h>

/* All zero is the pad's one stream. */
typedef struct {
  gboolean is_batched;
  guint source_id, batch_index;
  /* A source may give several views of each moment, as through nvdewarper. Each has its own past.
   */
  gboolean has_surfaces;
  guint surface_index;
} GstNppOrigin;
