/* Opens and ends `motion` in each region. */
#pragma once

#include "gst/elements/watch/frame.h"

/* The state of each region of the latest frame. */
typedef GArray WatchMotions;

WatchMotions *watch_motions_new(void);

/* `can_move` is false for a frame whose changes are of no thing in the scene. */
void watch_motions_judge(WatchMotions *motions, const WatchThresholds *thresholds,
                         const WatchFrame *frame, gboolean can_move, WatchListener listener);
void watch_motions_close(WatchMotions *motions, WatchListener listener);

gboolean watch_motions_is_open(const WatchMotions *motions, guint region);
