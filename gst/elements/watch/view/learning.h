/* How a scene is first learned, and how it follows what changes in a healthy picture. */
#pragma once

#include "gst/elements/watch/view/comparison.h"
#include "gst/elements/watch/view/window.h"

/* Sets all but the scene's place and figures. */
void watch_scene_learn(WatchScene *scene, const WatchBackground *background);

/* After each survey of a healthy picture: follows its light, and notes the look of each block.
 * `is_relit` takes the light of every block as it is. */
void watch_scene_follow(WatchScene *scene, const WatchComparison *comparison, const WatchLook *look,
                        gboolean is_relit, float seconds);

/* After each window of them: takes on the blocks that have changed for good. `waits` has the
 * windows for which each has been changed, and starts as zeros. */
void watch_scene_adopt(WatchScene *scene, const WatchBackground *background,
                       guint8 waits[WATCH_BLOCKS]);
