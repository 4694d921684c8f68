/* One measured frame, as results and elements see it. */
#pragma once

#include "gst/video/geometry.h"
#include "gst/video/origin.h"

typedef struct {
  guint64 index; /* among the input frames, measured or not */
  GstClockTime timestamp, stream_time, running_time, duration; /* each may be NONE */
} GstNppTimes;

typedef struct {
  GstNppTimes times;
  GstNppOrigin origin;
  const GstVideoInfo *info; /* from the caps, or from the frame's own surface */
  const GstNppGeometry *geometry;
  GArray *detections; /* GstNppRegion */
  guint n_images;     /* the first of the geometry's, which were due */
  NppStatsBackend backend;
  const char *memory; /* where it arrived */

  gboolean compared;    /* whether there was a reference, and so DIFF totals */
  gboolean has_partner; /* whether another stream was to bring that */
  gboolean paired;      /* and whether it did */
  GstClockTime ref_timestamp;

  /* The frames of a batch share a job, so read it only through the functions below. */
  NppStatsJob *job;
  guint first_image;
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
  return nppstats_get_totals(frame->job, frame->first_image + place->image, area, place->channel);
}

/* A count for each of the 2^depth code values, or NULL. */
static inline const uint32_t *gst_npp_frame_bins(const GstNppFrame *frame, guint component,
                                                 guint area) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return nppstats_get_bins(frame->job, frame->first_image + place->image, area, place->channel);
}

static inline NppStatsCells gst_npp_frame_area_totals(const GstNppFrame *frame, guint component) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return nppstats_get_area_totals(frame->job, frame->first_image + place->image, place->channel);
}

/* One map of one of the geometry's images, or NULL. */
static inline const NppStatsCells *gst_npp_frame_map(const GstNppFrame *frame, guint image,
                                                     guint map, guint channel) {
  return nppstats_get_cells(frame->job, frame->first_image + image, map, channel);
}

/* NULL without a map. */
static inline const NppStatsCells *gst_npp_frame_cells(const GstNppFrame *frame, guint component) {
  const GstNppComponent *place = &frame->geometry->components[component];
  return gst_npp_frame_map(frame, place->image, 0, place->channel);
}
