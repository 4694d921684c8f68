/* A camera's memory of its view: learns one from surveys, compares each survey with it, and keeps
 * it up to date. Its size is constant. */
#pragma once

#include "gst/elements/watch/evidence.h"
#include "gst/elements/watch/view/comparison.h"

typedef struct WatchView WatchView;

WatchView *watch_view_new(void);
void watch_view_free(WatchView *view);

/* NULL until one is learned. */
const WatchScene *watch_view_get_scene(const WatchView *view);
/* NULL forgets it. */
void watch_view_set_scene(WatchView *view, const WatchScene *scene);
/* Goes up whenever the scene is learned or given up. */
guint watch_view_get_edition(const WatchView *view);

/* Of the latest survey; NULL if there was no view to compare it with. */
const WatchComparison *watch_view_get_comparison(const WatchView *view);

/* Each survey is first compared, and then, once it has been judged, learned from. */
void watch_view_compare(WatchView *view, const WatchSurvey *survey, double blur_ratio);

typedef struct {
  const WatchEvidence *evidence;
  double seconds;            /* since the last survey */
  gboolean is_healthy;       /* no fault holds, but perhaps `frozen` */
  gboolean is_tampered_with; /* covered, moved or blurred is open */
  double relearn_after;      /* seconds; 0 is never */
} WatchLesson;

/* Returns whether a view has been learned or given up. */
gboolean watch_view_learn(WatchView *view, const WatchLesson *lesson);

/* A view that is steady now, or within a minute, replaces the learned one. */
void watch_view_accept(WatchView *view);

/* The next survey does not follow from the last. */
void watch_view_interrupt(WatchView *view);
