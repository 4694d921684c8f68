/* What the detectors are given and what they raise. Nothing here knows of video or of GStreamer. */
#pragma once

#include "gst/elements/motion/episode.h"
#include "gst/elements/watch/evidence.h"
#include "gst/elements/watch/kinds.h"
#include "gst/elements/watch/sketch.h"
#include "gst/elements/watch/view/survey.h"

/* The element's properties of the same names. Times are nanoseconds. */
typedef struct {
  guint64 min_duration, motion_hold, relearn_after;
  guint64 durations[WATCH_FAULTS]; /* 0 for min_duration */
  guint ignore;                    /* a bit for each WatchKind */
  double black_threshold, bright_threshold, covered_threshold, moved_threshold;
  double blur_threshold, blur_ratio;
  double freeze_threshold, cut_threshold, motion_threshold;
} WatchThresholds;

extern const WatchThresholds watch_default_thresholds;

static inline gboolean watch_is_ignored(const WatchThresholds *thresholds, WatchKind kind) {
  return (thresholds->ignore >> kind & 1) != 0;
}

typedef MotionMoment WatchMoment;

static inline guint64 watch_time_between(const WatchMoment *earlier, const WatchMoment *later) {
  return motion_time_between(earlier, later);
}

static inline double watch_seconds_between(const WatchMoment *earlier, const WatchMoment *later) {
  return (double)watch_time_between(earlier, later) / 1e9;
}

typedef struct {
  const char *name;
  double motion;
} WatchRegion;

/* What it points to lasts only while the frame is judged. */
typedef struct {
  WatchMoment start, end;
  WatchEvidence evidence;
  WatchSketch sketch;
  const WatchCells *cells;
  const WatchSurvey *survey; /* NULL in most frames */
  const WatchRegion *regions;
  guint n_regions;
} WatchFrame;

typedef struct {
  WatchKind kind;
  gboolean is_start;
  WatchMoment at;
  guint64 duration;              /* of an event that ends */
  const WatchRegion *region;     /* of motion */
  const WatchEvidence *evidence; /* of a start that a frame raised */
  const double *match;           /* of such a start, where there is a view */
  const char *reason;            /* of an end at which the picture may still be wrong */
} WatchEvent;

typedef struct {
  void (*raise)(const WatchEvent *event, gpointer data);
  gpointer data;
} WatchListener;

static inline WatchEvent watch_event_end(WatchKind kind, const WatchMoment *since,
                                         const WatchMoment *at) {
  const WatchMoment *end = at->elapsed < since->elapsed ? since : at;
  return (WatchEvent){kind, FALSE, *end, watch_time_between(since, end)};
}
