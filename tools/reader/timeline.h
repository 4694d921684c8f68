/* Turns the timestamps of a file's frames into times that start at 0 and never run backwards. */
#pragma once

#include <gst/gst.h>

/* In a stream that may be spliced, a longer step is another clock and not missing frames. */
#define TIMELINE_LONGEST_HOLE ((gint64)(10 * GST_SECOND))
#define TIMELINE_NO_STAMP G_MININT64

/* Zero but for the first. */
typedef struct {
  gboolean may_be_spliced;

  gboolean has_clock;
  gint64 shift;                /* from a timestamp to a time */
  GstClockTime time, duration; /* of the latest frame */
} Timeline;

/* The time of the next frame in the order of display. Both arguments are in nanoseconds; `duration`
 * is what the file says or suggests, and places a following frame whose stamp is of no use. */
GstClockTime timeline_place(Timeline *timeline, gint64 stamp, GstClockTime duration);
