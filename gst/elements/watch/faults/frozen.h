/* `frozen`: the picture is stuck, and not just quiet. */
#pragma once

#include "gst/elements/watch/faults/run.h"

/* How sure the way in which a picture fell still makes it that it is stuck. */
typedef enum {
  WATCH_STOP_CALM,   /* little was going on */
  WATCH_STOP_ACTIVE, /* something was moving */
  WATCH_STOP_HALT,   /* much was moving, and stopped dead */
  WATCH_STOP_HUSH,   /* the sensor's noise was in every frame, and stopped */
} WatchStop;

/* What a stream has shown of how it lives. Starts as zeros. Times are seconds. */
typedef struct {
  double since_renewal, last_spacing;
  double spacing;   /* the longest of late between two renewals of a live picture, or 0 */
  double noisiness; /* about the share of recent frames that had noise in most cells */
  double since_noise, since_stir, since_bustle;
  double bustle;    /* how long much had been moving when it last was */
  double rest_left; /* for which the last lull is remembered */

  /* Of the present run. */
  WatchStop stop;
  guint renewals; /* in a row */
  gboolean has_changed, is_spoilt;
} WatchFreeze;

typedef struct {
  const WatchThresholds *thresholds;
  const WatchFrame *frame;
  WatchMoment previous; /* the start of the frame before */
  double weight;
  const WatchRun *run;
  gboolean is_open;
  gboolean shows_scene; /* no graver fault holds */
} WatchFreezeCase;

WatchVerdict watch_freeze_judge(WatchFreeze *freeze, const WatchFreezeCase *frame);

/* For a stream that ends while the run waits: whether a live picture would have shown by now. */
gboolean watch_freeze_is_likely(const WatchFreeze *freeze);
