/* Tells a cut from movement, from exposure and from a flash. That takes the frame after it. */
#pragma once

#include "gst/elements/watch/frame.h"

/* Starts as zeros. The frames that it keeps point to nothing. */
typedef struct {
  guint64 frames; /* judged so far */
  WatchFrame previous;
  double recent_change;
  double sizes[3]; /* of the latest frames' changes, from the last back */
  double unrest;   /* the size of the jumps that have come again and again of late */

  /* While the previous frame is a jump that may yet prove a flash. */
  gboolean is_pending;
  WatchFrame before; /* the frame that it jumped from */
  gboolean is_level_only;
  gboolean is_unrest;   /* it is like the jumps of the last few seconds */
  double change_before; /* `recent_change` without the jump */
} WatchCuts;

typedef struct {
  gboolean is_jump; /* the frame does not follow from the last, so it shows no motion */
  gboolean is_cut;
  WatchFrame cut; /* the first of the new scene: this one or the previous */
} WatchCutVerdict;

WatchCutVerdict watch_cuts_judge(WatchCuts *cuts, double threshold, const WatchFrame *frame);

/* For when no frame follows: the last one if it is a cut, or else NULL. */
const WatchFrame *watch_cuts_finish(const WatchCuts *cuts);
