/* A place in a stream. */
#pragma once

#include <glib.h>

typedef struct {
  guint64 elapsed; /* nanoseconds that never run backwards; the only time that decisions read */
  guint64 timestamp, stream_time, running_time, frame;
} MotionMoment;

static inline guint64 motion_time_between(const MotionMoment *earlier, const MotionMoment *later) {
  return later->elapsed > earlier->elapsed ? later->elapsed - earlier->elapsed : 0;
}
