/* `blurred`: the scene is there, without its fine detail. */
#include "gst/elements/watch/faults/fault.h"

/* The share of the blocks that can tell which are soft, however little of the picture they are. */
#define SOFTENED_SHARE 0.45
/* A picture this sharp is not blurred, whatever it was before. */
#define SHARP_ENOUGH 0.4
/* A view that was accepted as soft is blurred only once it has less than this share of that. */
#define FALLEN 0.7
/* No blur moves the light and dark parts of a picture. */
#define SAME_LAYOUT 0.8

/* This sees blur of a pixel or two, which a survey is too small for. */
static gboolean has_soft_edges(const WatchCase *frame) {
  const WatchThresholds *thresholds = frame->thresholds;
  double sharpness = frame->evidence->sharpness;
  if (!frame->scene)
    return sharpness < thresholds->blur_threshold;
  /* Other light brings out other edges. */
  gboolean is_relit = frame->comparison && watch_lighting_has_changed(frame->comparison->lighting);
  double usual = frame->scene->sharpness;
  return sharpness < MIN(thresholds->blur_threshold, FALLEN * usual) ||
         (!is_relit && sharpness < MIN(thresholds->blur_ratio * usual, SHARP_ENOUGH));
}

static gboolean softens_view(const WatchCase *frame) {
  const WatchComparison *view = frame->comparison;
  return watch_case_is_above(frame, view->softened, SOFTENED_SHARE) ||
         (view->blank <= view->dull / 2 &&
          watch_case_is_above(frame, view->dull, WATCH_DULL_SHARE));
}

gboolean watch_case_shows_view_blurred(const WatchCase *frame) {
  return frame->comparison->layout > SAME_LAYOUT && has_soft_edges(frame);
}

gboolean watch_is_blurred(const WatchCase *frame) {
  return has_soft_edges(frame) || (frame->comparison && softens_view(frame));
}
