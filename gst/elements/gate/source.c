#include "gst/elements/gate/source.h"

/* Timestamps are rounded, so 30 frames at 30 fps can be a little short of a second. */
#define TOLERANCE GST_USECOND

static void decide(GateSource *source, const GateSettings *settings, guint64 elapsed,
                   gboolean is_first) {
  guint64 waited = elapsed - MIN(source->last_passed, elapsed);
  gboolean is_due = settings->max_interval && waited + TOLERANCE >= settings->max_interval;
  if (source->episode.is_open)
    source->verdict = source->motion > 0 ? GATE_MOTION : GATE_HOLD;
  else
    source->verdict = is_first || is_due ? GATE_REFRESH : GATE_STILL;
  if (source->verdict == GATE_STILL)
    return;
  source->last_passed = elapsed;
  source->passed++;
}

gboolean gate_source_judge(GateSource *source, const GateSettings *settings,
                           const GstNppFrame *frame) {
  MotionTimeline *timeline = &source->timeline;
  MotionMoment start = motion_moment_of(&frame->times);
  start.elapsed = motion_timeline_place(timeline, &start);
  double seconds = (double)motion_time_between(&timeline->start, &start) / GST_SECOND;
  motion_timeline_advance(timeline, &start, &frame->times, frame->info);
  gboolean is_first = !source->detector || !gate_detector_fits(source->detector, frame);
  if (is_first) {
    g_clear_pointer(&source->detector, gate_detector_free);
    source->detector = gate_detector_new(frame);
    source->motion = 0;
  } else {
    source->motion = gate_detector_judge(source->detector, frame, seconds,
                                         settings->motion_threshold, &source->findings);
  }
  gboolean has_changed =
      motion_episode_follow(&source->episode, source->motion > 0, &timeline->start, &timeline->end,
                            settings->motion_hold);
  if (!source->episode.is_open)
    source->findings.length = 0;
  decide(source, settings, timeline->start.elapsed, is_first);
  return has_changed;
}

void gate_source_skip(GateSource *source, const GateSettings *settings, const GstNppTimes *times) {
  MotionMoment moment = motion_moment_of(times);
  decide(source, settings, motion_timeline_place(&source->timeline, &moment), !source->detector);
}

gboolean gate_source_forget(GateSource *source) {
  gboolean was_open = source->episode.is_open;
  g_clear_pointer(&source->detector, gate_detector_free);
  source->episode.is_open = FALSE;
  source->findings.length = 0;
  return was_open;
}
