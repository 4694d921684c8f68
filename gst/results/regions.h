/* The `regions` of a result: a column for each figure, with an entry for each region. */
#pragma once

#include "gst/measure/frame.h"
#include "gst/results/figures.h"

/* The columns after `name` and before the figures, ending with NULL. */
extern const char *const gst_npp_region_places[];

/* All zero but for the first three members. It serves the frames of one geometry. */
typedef struct {
  GstNppStyle style;
  gboolean is_packed;
  gboolean has_fixed_places; /* no frame brings detections */
  GstNppRecord record;
  uint64_t *scratch;
  double *weighted_ssims; /* the sum of each component's SSIM times its samples */
  guint capacity;         /* of those two, in regions */
} GstNppRegions;

void gst_npp_regions_prefetch(const GstNppFrame *frame);

/* Fills the record from a frame that has regions. An empty one has zeros and NaNs. */
void gst_npp_regions_describe(GstNppRegions *regions, const GstNppFrame *frame);
void gst_npp_regions_clear(GstNppRegions *regions);
