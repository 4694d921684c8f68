/* Motion starts with the first frame that moves, and ends after a time of rest. */
#pragma once

#include "gst/elements/motion/moment.h"

#define MOTION_DEFAULT_HOLD G_GUINT64_CONSTANT(1000000000)

/* Starts as zeros. */
typedef struct {
  gboolean is_open;
  MotionMoment since, until; /* the start of the first frame that moved, and the end of the last */
} MotionEpisode;

/* Takes the frame from `start` to `end`. Returns whether that changed `is_open`. */
static inline gboolean motion_episode_follow(MotionEpisode *episode, gboolean is_moving,
                                             const MotionMoment *start, const MotionMoment *end,
                                             guint64 hold) {
  gboolean was_open = episode->is_open;
  if (is_moving && !was_open)
    episode->since = *start;
  if (is_moving)
    episode->until = *end;
  episode->is_open = is_moving || (was_open && motion_time_between(&episode->until, end) < hold);
  return episode->is_open != was_open;
}
