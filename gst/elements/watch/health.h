/* The decisions: evidence in, events out. Knows nothing of video or of GStreamer. */
#pragma once

#include "gst/elements/watch/evidence.h"
#include "gst/elements/watch/kinds.h"
#include "gst/elements/watch/sketch.h"

/* The element's properties of the same names. Times are nanoseconds. */
typedef struct {
  guint64 min_duration, motion_hold;
  double black_threshold, bright_threshold, covered_threshold;
  double blur_threshold, blur_ratio;
  double freeze_threshold, cut_threshold, motion_threshold;
} WatchThresholds;

extern const WatchThresholds watch_default_thresholds;

typedef struct {
  guint64 elapsed; /* nanoseconds that never run backwards; the only time that decisions read */
  guint64 timestamp, stream_time, running_time, frame;
} WatchMoment;

static inline guint64 watch_time_between(const WatchMoment *earlier, const WatchMoment *later) {
  return later->elapsed > earlier->elapsed ? later->elapsed - earlier->elapsed : 0;
}

static inline double watch_seconds_between(const WatchMoment *earlier, const WatchMoment *later) {
  return (double)watch_time_between(earlier, later) / 1e9;
}

typedef struct {
  const char *name;
  double motion;
} WatchRegion;

typedef struct {
  WatchMoment start, end;
  WatchEvidence evidence;
  const WatchRegion *regions;
  guint n_regions;
  WatchSketch sketch;
} WatchFrame;

typedef struct {
  WatchKind kind;
  gboolean is_start;
  WatchMoment at;
  guint64 duration;              /* of an event that ends */
  const WatchRegion *region;     /* of motion */
  const WatchEvidence *evidence; /* of a start that a frame raised */
} WatchEvent;

typedef void (*WatchEventFunc)(const WatchEvent *event, gpointer data);

typedef struct WatchHealth WatchHealth;

WatchHealth *watch_health_new(WatchEventFunc raise, gpointer data);
void watch_health_free(WatchHealth *health);

void watch_health_judge(WatchHealth *health, const WatchThresholds *thresholds,
                        const WatchFrame *frame);

/* Ends every open event at `end` and forgets the stream. */
void watch_health_close(WatchHealth *health, const WatchMoment *end);

/* Whether a fault is open, and which. */
gboolean watch_health_get_fault(const WatchHealth *health, WatchKind *fault);

/* Whether motion is open in a region of the latest frame. */
gboolean watch_health_is_moving(const WatchHealth *health, guint region);
