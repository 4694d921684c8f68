#include "tools/reader/timeline.h"

/* A stamp that is no further back than this is jitter, and the clock is kept. */
#define LONGEST_JITTER ((gint64)(100 * GST_MSECOND))
/* 73 years, which leaves room to add and subtract. */
#define LATEST (G_MAXINT64 / 4)

static gboolean is_another_clock(const Timeline *timeline, gint64 time) {
  gint64 step = time - (gint64)timeline->time;
  return !timeline->has_clock || step < -LONGEST_JITTER ||
         (timeline->may_be_spliced && step - (gint64)timeline->duration > TIMELINE_LONGEST_HOLE);
}

GstClockTime timeline_place(Timeline *timeline, gint64 stamp, GstClockTime duration) {
  gint64 time = (gint64)(timeline->time + timeline->duration);
  if (stamp != TIMELINE_NO_STAMP) {
    stamp = CLAMP(stamp, -LATEST, LATEST);
    if (is_another_clock(timeline, stamp + timeline->shift))
      timeline->shift = time - stamp;
    timeline->has_clock = TRUE;
    time = stamp + timeline->shift;
  }
  timeline->time = CLAMP(time, (gint64)timeline->time, LATEST);
  timeline->duration = MIN(duration, LATEST);
  return timeline->time;
}
