/* `moved`: hardly any of the learned view is in its place, and other things are there. */
#include "gst/elements/watch/faults/fault.h"

/* A cover is too near the lens to be in focus, so it replaces less than this share of what it
 * hides. */
#define LEAST_REPLACED 0.13
#define LOST_SHARE 0.58

/* Where the few things in a plain room are moved, the match is low but most of the picture is as it
 * was. Beside a cover, traffic may take the rest. So a blank patch counts half. */
static gboolean is_elsewhere(const WatchCase *frame, double threshold) {
  const WatchComparison *view = frame->comparison;
  gboolean is_widely_lost = watch_case_is_above(frame, view->lost - view->blank / 2, LOST_SHARE);
  if (view->replaced <= LEAST_REPLACED || threshold == 0 || watch_case_shows_view_blurred(frame))
    return FALSE;
  return (is_widely_lost && view->has_slid) ||
         watch_case_is_below(frame, view->match, is_widely_lost ? threshold : threshold / 2);
}

gboolean watch_case_shows_other_view(const WatchCase *frame) {
  double threshold = frame->thresholds->moved_threshold;
  /* A camera that is meant to turn has `moved` off, and is not covered each time that it does. */
  return is_elsewhere(frame, threshold > 0 ? threshold : watch_default_thresholds.moved_threshold);
}

gboolean watch_is_moved(const WatchCase *frame) {
  return frame->comparison && is_elsewhere(frame, frame->thresholds->moved_threshold);
}
