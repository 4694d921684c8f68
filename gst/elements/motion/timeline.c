#include "gst/elements/motion/timeline.h"

#include "gst/silence.h"
#include "gst/video/caps.h"

static GstClockTime add_time(GstClockTime time, GstClockTime duration) {
  return GST_CLOCK_TIME_IS_VALID(time) ? time + duration : time;
}

MotionMoment motion_moment_of(const GstNppTimes *times) {
  return (MotionMoment){0, times->timestamp, times->stream_time, times->running_time, times->index};
}

MotionMoment motion_moment_later(MotionMoment moment, GstClockTime duration, guint64 frames) {
  return (MotionMoment){moment.elapsed + duration, add_time(moment.timestamp, duration),
                        add_time(moment.stream_time, duration),
                        add_time(moment.running_time, duration), moment.frame + frames};
}

guint64 motion_timeline_place(const MotionTimeline *timeline, const MotionMoment *moment) {
  const MotionMoment *last = &timeline->start;
  if (!timeline->has_begun)
    return 0;
  if (GST_CLOCK_TIME_IS_VALID(moment->running_time) && moment->running_time > last->running_time)
    return last->elapsed + (moment->running_time - last->running_time);
  guint64 period = timeline->end.elapsed - last->elapsed;
  if (period > 0 || GST_CLOCK_TIME_IS_VALID(moment->running_time))
    return last->elapsed + period * (moment->frame - last->frame);
  return last->elapsed + (gst_npp_now() - timeline->seen_at);
}

/* 0 where neither the buffer nor the caps tell. */
static GstClockTime duration_of(const GstNppTimes *times, const GstVideoInfo *info) {
  if (GST_CLOCK_TIME_IS_VALID(times->duration))
    return times->duration;
  GstClockTime period = gst_npp_caps_get_period(info);
  return GST_CLOCK_TIME_IS_VALID(period) ? period : 0;
}

void motion_timeline_advance(MotionTimeline *timeline, const MotionMoment *start,
                             const GstNppTimes *times, const GstVideoInfo *info) {
  *timeline = (MotionTimeline){
      TRUE, *start, motion_moment_later(*start, duration_of(times, info), 1), gst_npp_now()};
}
