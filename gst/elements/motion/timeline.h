/* Gives the frames of one source times that never run backwards, whatever their timestamps. */
#pragma once

#include "gst/elements/motion/moment.h"
#include "gst/measure/frame.h"

/* Starts as zeros. */
typedef struct {
  gboolean has_begun;
  MotionMoment start, end; /* of the latest frame */
  GstClockTime seen_at;    /* the monotonic clock then */
} MotionTimeline;

/* Without `elapsed`. */
MotionMoment motion_moment_of(const GstNppTimes *times);
MotionMoment motion_moment_later(MotionMoment moment, GstClockTime duration, guint64 frames);

/* The `elapsed` of a moment after the latest frame: by running time, or where that is missing or
 * does not advance by the frames between, or without a frame rate by the clock. */
guint64 motion_timeline_place(const MotionTimeline *timeline, const MotionMoment *moment);

/* Makes a frame the latest, whose `start` has been placed. `info` is of its caps. */
void motion_timeline_advance(MotionTimeline *timeline, const MotionMoment *start,
                             const GstNppTimes *times, const GstVideoInfo *info);
