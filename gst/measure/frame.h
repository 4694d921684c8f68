/* One measured frame, as results and elements see it. */
#pragma once

#include "gst/video/geometry.h"

typedef struct {
  guint64 index; /* among the input frames, measured or not */
  GstClockTime timestamp, stream_time, running_time, duration; /* each may be NONE */
} GstNppTimes;

typedef struct {
  GstNppTimes times;
  const GstVideoInfo *info; /* from the caps */
  const GstNppGeometry *geometry;
  GArray *detections; /* GstNppRegion */
  guint n_images;     /* the first of the geometry's, which were due */
  NppStatsBackend backend;
  const char *memory; /* where it arrived */

  gboolean compared;    /* whether there was a reference, and so DIFF totals */
  gboolean has_partner; /* whether another stream was to bring that */
  gboolean paired;      /* and whether it did */
  GstClockTime ref_timestamp;

  NppStatsJob *job;
} GstNppFrame;

static inline guint gst_npp_frame_count_regions(const GstNppFrame *frame) {
  return frame->geometry->regions->len + frame->detections->len;
}

/* The geometry's regions, and then the detections. */
static inline const GstNppRegion *gst_npp_frame_region(const GstNppFrame *frame, guint region) {
  const GArray *fixed = frame->geometry->regions;
  return region < fixed->len ? &g_array_index(fixed, GstNppRegion, region)
                             : &g_array_index(frame->detections, GstNppRegion, region - fixed->len);
}

static inline const NppStatsTotals *gst_npp_frame_totals(const GstNppFrame *frame, guint component,
                                                         guint area) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return nppstats_get_totals(frame->job, place->image, area, place->channel);
}

/* A count for each of the 2^depth code values, or NULL. */
static inline const uint32_t *gst_npp_frame_bins(const GstNppFrame *frame, guint component,
                                                 guint area) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return nppstats_get_bins(frame->job, place->image, area, place->channel);
}

/* NULL without a map. */
static inline const NppStatsCells *gst_npp_frame_cells(const GstNppFrame *frame, guint component) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return nppstats_get_cells(frame->job, place->image, 0, place->channel);
}
