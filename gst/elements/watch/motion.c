#include "gst/elements/watch/motion.h"

typedef struct {
  WatchRegion region; /* owns its name */
  MotionEpisode episode;
} Motion;

static void clear_motion(gpointer motion) {
  g_free((char *)((Motion *)motion)->region.name);
}

WatchMotions *watch_motions_new(void) {
  GArray *motions = g_array_new(FALSE, FALSE, sizeof(Motion));
  g_array_set_clear_func(motions, clear_motion);
  return motions;
}

static void raise_end(const Motion *motion, WatchListener listener) {
  WatchEvent end = watch_event_end(WATCH_MOTION, &motion->episode.since, &motion->episode.until);
  end.region = &motion->region;
  listener.raise(&end, listener.data);
}

static void drop_motions(WatchMotions *motions, guint first, WatchListener listener) {
  for (guint i = first; i < motions->len; i++) {
    if (watch_motions_is_open(motions, i))
      raise_end(&g_array_index(motions, Motion, i), listener);
  }
  g_array_set_size(motions, first);
}

/* Regions keep their state for as long as they keep their name and place in the list. */
static void follow_regions(WatchMotions *motions, const WatchFrame *frame, WatchListener listener) {
  guint kept = 0;
  while (kept < MIN(frame->n_regions, motions->len) &&
         g_str_equal(frame->regions[kept].name, g_array_index(motions, Motion, kept).region.name))
    kept++;
  drop_motions(motions, kept, listener);
  for (guint i = kept; i < frame->n_regions; i++) {
    Motion motion = {.region.name = g_strdup(frame->regions[i].name)};
    g_array_append_val(motions, motion);
  }
}

void watch_motions_judge(WatchMotions *motions, const WatchThresholds *thresholds,
                         const WatchFrame *frame, gboolean can_move, WatchListener listener) {
  follow_regions(motions, frame, listener);
  can_move &= !watch_is_ignored(thresholds, WATCH_MOTION);
  for (guint i = 0; i < frame->n_regions; i++) {
    Motion *motion = &g_array_index(motions, Motion, i);
    motion->region.motion = frame->regions[i].motion;
    gboolean is_moving = can_move && motion->region.motion > thresholds->motion_threshold;
    if (!motion_episode_follow(&motion->episode, is_moving, &frame->start, &frame->end,
                               thresholds->motion_hold))
      continue;
    if (is_moving)
      listener.raise(
          &(WatchEvent){WATCH_MOTION, TRUE, frame->start, 0, &motion->region, &frame->evidence},
          listener.data);
    else
      raise_end(motion, listener);
  }
}

void watch_motions_close(WatchMotions *motions, WatchListener listener) {
  drop_motions(motions, 0, listener);
}

gboolean watch_motions_is_open(const WatchMotions *motions, guint region) {
  return g_array_index(motions, Motion, region).episode.is_open;
}
