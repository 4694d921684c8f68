/* `covered`: something hides the scene, or a large part of the learned view. */
#include "gst/elements/watch/faults/fault.h"

/* With less than this match, nothing of the view is left. With less than the second, too little of
 * it is left for a blur. */
#define NO_MATCH 0.15
#define LEAST_BLURRED_MATCH 0.35
/* Something with detail of its own must hide this share of the picture, and leave no gaps, since
 * traffic, crowds and shadows have detail too. */
#define SOLID_SHARE 0.48
/* Dusk lowers the contrast along with the level. A cover leaves less than this share of that. */
#define CONTRAST_SHARE 0.4

static gboolean is_flat(const WatchCase *frame) {
  const WatchEvidence *evidence = frame->evidence;
  const WatchScene *scene = frame->scene;
  if (evidence->contrast >= frame->thresholds->covered_threshold)
    return FALSE;
  return !scene ||
         evidence->contrast < CONTRAST_SHARE * scene->contrast *
                                  watch_gain_between(scene->level, (float)evidence->level);
}

static gboolean hides_view(const WatchCase *frame) {
  const WatchComparison *view = frame->comparison;
  if (watch_case_shows_other_view(frame) || watch_case_shows_view_blurred(frame))
    return FALSE;
  gboolean is_blank = view->blank > view->dull / 2 || view->match < LEAST_BLURRED_MATCH;
  return watch_case_is_below(frame, view->match, NO_MATCH) ||
         watch_case_is_above(frame, view->solid, SOLID_SHARE) ||
         (is_blank && watch_case_is_above(frame, view->dull, WATCH_DULL_SHARE));
}

gboolean watch_is_covered(const WatchCase *frame) {
  return frame->thresholds->covered_threshold > 0 &&
         (is_flat(frame) || (frame->comparison && hides_view(frame)));
}
