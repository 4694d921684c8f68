/* One measured frame, as the elements see it. */
#pragma once

#include "gst/formats.h"

/* In luma pixels of the visible frame. */
typedef struct {
  int x, y, width, height;
} GstNppRectangle;

/* The part of a rectangle that a buffer holds, in the buffer's own rows. y is not negative. */
static inline GstNppRectangle gst_npp_rectangle_in_field(GstNppRectangle rectangle,
                                                         GstNppParity parity) {
  if (parity == GST_NPP_ALL_ROWS)
    return rectangle;
  int rounding = parity == GST_NPP_TOP_FIELD;
  int top = (rectangle.y + rounding) / 2;
  int bottom = (rectangle.y + rectangle.height + rounding) / 2;
  return (GstNppRectangle){rectangle.x, top, rectangle.width, bottom - top};
}

typedef struct {
  const char *name;
  GstNppRectangle rectangle;
} GstNppRegion;

typedef struct {
  guint64 index; /* among the input frames, measured or not */
  GstClockTime timestamp, stream_time, running_time, duration; /* each may be NONE */

  const GstVideoInfo *info; /* from the caps */
  const GstNppFormat *format;
  int width, height;   /* visible, after any crop */
  GstNppParity parity; /* the visible rows that the images hold, counted from the first */
  NppStatsBackend backend;
  NppStatsMemory memory;

  /* Those measured, in the format's order. */
  const GstNppComponent *components;
  guint n_components;

  /* Area 0 of each image is the roi, and area 1 + i is region i: the grid's cells row by row, the
   * named regions, then the detections. All are clipped to the frame. */
  GstNppRectangle roi;
  const GstNppRegion *regions;
  guint n_regions;

  gboolean compared; /* whether there was a reference, and so DIFF totals */
  gboolean paired;   /* whether that came from the ref pad */
  GstClockTime ref_timestamp;

  guint n_images; /* in the request, before any that a subclass added */
  NppStatsJob *job;
} GstNppFrame;

static inline const NppStatsTotals *gst_npp_frame_totals(const GstNppFrame *frame, guint component,
                                                         guint area) {
  const GstNppComponent *place = &frame->components[component];
  return nppstats_get_totals(frame->job, place->image, area, place->channel);
}

/* A count for each of the 2^depth code values. */
static inline const uint32_t *gst_npp_frame_bins(const GstNppFrame *frame, guint component,
                                                 guint area) {
  const GstNppComponent *place = &frame->components[component];
  return nppstats_get_bins(frame->job, place->image, area, place->channel);
}
