#include "gst/elements/watch/cuts.h"

#include <string.h>

/* A cut is this many times the recent change, which fades with this time constant in seconds. */
#define CUT_ABRUPTNESS 2.5
#define CUT_MEMORY 0.25
/* Wind and flicker jolt one scene again and again, and are remembered for this many seconds. */
#define UNREST_MEMORY 3.0
/* Automatic exposure can move the level by a cut's threshold in this many seconds, and by twice
 * that in one step. */
#define EXPOSURE_TIME 0.05
/* Between frames further apart, in seconds, ordinary movement adds up as a random walk does. */
#define MOVEMENT_TIME 0.2

/* After a flash the picture is back to within this share of how far it jumped. */
#define RETURN_SHARE 0.5
/* The pixels change by about this many times what the tiles' means do, and by up to twice that
 * where the means are no longer alike. */
#define PIXELS_PER_MEAN 2
/* From this correlation up, two frames show one scene. Two scenes can be as alike by chance, so one
 * must lead the other by the margin. */
#define SAME_SCENE 0.7
#define SCENE_MARGIN 0.1
/* No shot is so short that the frames on both sides of it are fewer seconds apart. */
#define SHORTEST_SHOT 0.5

static double seconds_between(const WatchFrame *earlier, const WatchFrame *later) {
  return watch_seconds_between(&earlier->start, &later->start);
}

static double weigh(double scene_change, double level_change, double seconds) {
  return fmax(scene_change / sqrt(MAX(seconds / MOVEMENT_TIME, 1)),
              fabs(level_change) / MAX(seconds / EXPOSURE_TIME, 2));
}

/* The frame before always counts, however long ago it was. */
static double fade(double recent_change, double seconds) {
  return recent_change * MAX(exp(-seconds / CUT_MEMORY), 0.5);
}

static gboolean stands_out(double change, double recent_change, double threshold) {
  return change > threshold && change >= CUT_ABRUPTNESS * recent_change;
}

/* Whether the pending jump led to a scene of its own, not to the old one in another light or to a
 * blank. */
static gboolean shows_other_scene(const WatchCuts *cuts) {
  WatchLikeness likeness = watch_sketch_liken(&cuts->before.sketch, &cuts->previous.sketch);
  return !cuts->is_level_only && !likeness.is_blank && likeness.correlation < SAME_SCENE;
}

/* Whether `frame` goes on from the one before the pending jump. Those two were never compared pixel
 * by pixel, so their sketches must tell. */
static gboolean is_flash(const WatchCuts *cuts, double threshold, const WatchFrame *frame) {
  double seconds = seconds_between(&cuts->before, frame);
  if (seconds > SHORTEST_SHOT && shows_other_scene(cuts))
    return FALSE;
  WatchDifference jump = watch_sketch_subtract(&cuts->before.sketch, &cuts->previous.sketch);
  WatchDifference across = watch_sketch_subtract(&cuts->before.sketch, &frame->sketch);
  gboolean is_alike =
      watch_sketch_liken(&cuts->before.sketch, &frame->sketch).correlation >= SAME_SCENE;
  double scene_change = (is_alike ? 1 : 2) * PIXELS_PER_MEAN * across.rearrangement;
  double change = weigh(scene_change, across.level_change, seconds);
  return across.distance < RETURN_SHARE * jump.distance &&
         !stands_out(change, cuts->change_before, threshold);
}

/* Whether the pending jump was a flash on the old scene's last frame. */
static gboolean is_old_scene_lit(const WatchCuts *cuts, const WatchFrame *frame) {
  double to_old = watch_sketch_liken(&cuts->before.sketch, &cuts->previous.sketch).correlation;
  double to_new = watch_sketch_liken(&frame->sketch, &cuts->previous.sketch).correlation;
  return to_old >= SAME_SCENE && to_old > to_new + SCENE_MARGIN;
}

static WatchCutVerdict settle(WatchCuts *cuts, double threshold, const WatchFrame *frame,
                              double change) {
  cuts->is_pending = FALSE;
  if (is_flash(cuts, threshold, frame)) {
    /* A flash must not hide a cut that follows it. */
    cuts->recent_change = cuts->change_before;
    return (WatchCutVerdict){.is_jump = TRUE};
  }
  gboolean is_jump = change > threshold;
  if (cuts->is_unrest && !shows_other_scene(cuts))
    return (WatchCutVerdict){.is_jump = TRUE};
  gboolean is_here = is_jump && is_old_scene_lit(cuts, frame);
  return (WatchCutVerdict){is_jump, TRUE, is_here ? *frame : cuts->previous};
}

/* A cut, or a lone flash, is over within two frames and is no unrest. */
static void note_unrest(WatchCuts *cuts, double size, double seconds) {
  double lasting = MIN(size, MAX(cuts->sizes[1], cuts->sizes[2]));
  cuts->unrest = MAX(cuts->unrest * exp(-seconds / UNREST_MEMORY), lasting);
  memmove(cuts->sizes + 1, cuts->sizes, sizeof cuts->sizes - sizeof *cuts->sizes);
  cuts->sizes[0] = size;
}

WatchCutVerdict watch_cuts_judge(WatchCuts *cuts, double threshold, const WatchFrame *frame) {
  double seconds = seconds_between(&cuts->previous, frame);
  double change = weigh(frame->evidence.scene_change, frame->evidence.level_change, seconds);
  double recent_change = fade(cuts->recent_change, seconds);
  cuts->recent_change = MAX(change, recent_change);
  cuts->frames++;
  /* Traffic that spreads over the median tile raises `change` at a stroke, but not this. */
  double size = MAX(change, frame->evidence.change);
  note_unrest(cuts, size, seconds);

  WatchCutVerdict verdict = {0};
  if (cuts->is_pending) {
    verdict = settle(cuts, threshold, frame, change);
  } else if (cuts->frames > 2 && stands_out(change, recent_change, threshold)) {
    /* The first change has none before it to stand out from: the camera may be panning. */
    cuts->is_pending = verdict.is_jump = TRUE;
    cuts->is_level_only = frame->evidence.scene_change <= threshold;
    cuts->is_unrest = size < CUT_ABRUPTNESS * cuts->unrest;
    cuts->before = cuts->previous;
    cuts->change_before = recent_change;
  }
  cuts->previous = (WatchFrame){frame->start, frame->end, frame->evidence, frame->sketch};
  return verdict;
}

const WatchFrame *watch_cuts_finish(const WatchCuts *cuts) {
  return cuts->is_pending && shows_other_scene(cuts) ? &cuts->previous : NULL;
}
