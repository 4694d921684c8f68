/* A stretch of time over which a condition holds, a few frames aside. */
#pragma once

#include "gst/elements/watch/frame.h"

/* No one frame counts for more seconds than this, so it takes several to end a condition. */
#define WATCH_MAX_WEIGHT 0.25
/* Seconds of frames that speak against a condition, less those that speak for it, that end it. */
#define WATCH_MAX_DOUBT 0.95

/* What one frame says about one condition. */
typedef struct {
  gboolean may_begin;
  double doubt;   /* seconds; negative where the condition holds, infinite where it is disproved */
  WatchMoment at; /* when what the frame says became true */
  gboolean must_wait; /* the condition may hold, but cannot be raised yet */
} WatchVerdict;

typedef struct {
  gboolean is_running, must_wait;
  gboolean held_last; /* in the latest frame */
  double held, doubt; /* seconds */
  WatchMoment since;
  WatchMoment doubted; /* when the doubt last rose from zero */
} WatchRun;

/* Returns whether a run has just been given up, as of `doubted`. */
static inline gboolean watch_run_advance(WatchRun *run, WatchVerdict verdict) {
  if (!run->is_running) {
    if (!verdict.may_begin)
      return FALSE;
    *run = (WatchRun){.is_running = TRUE, .since = verdict.at};
  }
  if (run->doubt == 0 || (isinf(verdict.doubt) && run->held_last))
    run->doubted = verdict.at;
  run->doubt = MAX(run->doubt + verdict.doubt, 0);
  run->held_last = verdict.doubt < 0;
  run->held += MAX(-verdict.doubt, 0);
  run->must_wait = verdict.must_wait;
  run->is_running = run->doubt <= WATCH_MAX_DOUBT;
  return !run->is_running;
}
