/* A spoilt view can seem covered in one survey and moved or blurred in the next. So with a learned
 * view these three share one run. It goes by the latest name until it is raised, and then keeps
 * that. */
#pragma once

#include "gst/elements/watch/faults/fault.h"
#include "gst/elements/watch/faults/run.h"

/* When what a survey finds came about: at the frame that differed most from the one before it,
 * since the survey before. Starts as zeros. */
typedef struct {
  WatchMoment at;
  double jump;
  WatchEvidence before;
} WatchOnset;

/* Takes every frame. Returns when what it shows came about. */
WatchMoment watch_onset_follow(WatchOnset *onset, const WatchFrame *frame);

/* Starts as zeros. */
typedef struct {
  double match;                   /* of late */
  guint8 is_spoilt[WATCH_BLOCKS]; /* when it last held */
} WatchTampering;

WatchVerdict watch_tampering_judge(WatchTampering *tampering, const WatchCase *frame,
                                   const WatchRun *run, gboolean holds, WatchMoment at,
                                   double weight);

/* Whether open tampering has become so much worse that it is another event. */
gboolean watch_tampering_has_grown(const WatchTampering *tampering, const WatchCase *frame);
