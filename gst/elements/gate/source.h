/* Decides which frames of one source pass. It knows nothing of buffers or pads. */
#pragma once

#include "gst/elements/gate/detector.h"
#include "gst/elements/motion/episode.h"
#include "gst/elements/motion/timeline.h"

/* The element's properties of the same names. Times are nanoseconds. */
typedef struct {
  double motion_threshold;
  guint64 motion_hold, max_interval;
  gboolean drop;
  int unique_id;
} GateSettings;

typedef enum {
  GATE_STILL, /* the only one that does not pass */
  GATE_MOTION,
  GATE_HOLD,
  GATE_REFRESH, /* for max-interval, or since there is nothing to compare it with */
} GateVerdict;

/* Starts as zeros, but for the origin. */
typedef struct {
  GstNppOrigin origin;
  GateDetector *detector; /* NULL until a first frame */
  MotionTimeline timeline;
  MotionEpisode episode;
  guint64 last_passed; /* the `elapsed` of that frame */
  guint64 passed;      /* frames */

  /* Of the latest frame. */
  GateVerdict verdict;
  double motion;
  GateFindings findings; /* none unless the episode is open */
} GateSource;

/* Returns whether the frame opened or closed the episode. */
gboolean gate_source_judge(GateSource *source, const GateSettings *settings,
                           const GstNppFrame *frame);

/* For a frame that was not measured, which goes by the last that was. */
void gate_source_skip(GateSource *source, const GateSettings *settings, const GstNppTimes *times);

/* Frees all that it has learned, and closes the episode. Returns whether that was open. */
gboolean gate_source_forget(GateSource *source);
